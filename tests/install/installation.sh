# shellcheck shell=bash
# Shared by the tests of an installation, which use it as a stranger to the checkout would.
source "$(dirname "${BASH_SOURCE[0]}")/../support/test.sh"

CONSUMER=$TEST_SCRATCH/consumer
cp -r "$TEST_DIR/consumer" "$CONSUMER"
PATH=${PATH#"$TEST_BUILD_DIR/bin:"}

has_tracer() {
    [[ -e $TEST_TRACER ]]
}

# use_installation PREFIX
use_installation() {
    PREFIX=$1
    export PATH=$PREFIX/bin:$PATH PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig
}

install_and_move() {
    cmake --install "$TEST_BUILD_DIR" --prefix "$TEST_SCRATCH/first" >/dev/null
    mv "$TEST_SCRATCH/first" "$TEST_SCRATCH/moved"
    use_installation "$TEST_SCRATCH/moved"
}

# dynamic_sections DIRECTORY...: of the programs and shared libraries there.
dynamic_sections() {
    local file
    find "$@" -type f \( -executable -o -name '*.so*' \) | while read -r file; do
        ! cmp --silent --bytes 4 "$file" "$BASH" || readelf --dynamic "$file"
    done
}

expect_whole_installation() {
    expect_file "$PREFIX"/{bin/dumpi,bin/{dumpi2ascii,ascii2dumpi,dumpi2dumpi,dumpistats,dumpi2otf2},include/dumpi/{reader,totals,labels}.h} \
        "$PREFIX"/lib/{libundumpi.so,pkgconfig/undumpi.pc,cmake/dumpi/dumpi-config.cmake} \
        "$PREFIX"/share/man/man1/{dumpi,dumpi-run,dumpi2ascii}.1 "$PREFIX"/share/bash-completion/completions/dumpi{,2ascii} \
        "$PREFIX"/share/doc/dumpi/{README.md,docs/format.md}
    if has_tracer; then
        expect_file "$PREFIX"/lib/{libdumpi.so,libdumpi.so.13,libdumpif77.so,libdumpi.a,libdumpi_wrap.a,dumpi/forward,pkgconfig/dumpi.pc} \
            "$PREFIX"/share/dumpi/{dumpi.conf,wrap.flags} "$PREFIX/include/dumpi/libdumpi/libdumpi.h" \
            "$PREFIX"/share/{man/man1/dumpi-mpi.1,bash-completion/completions/dumpi-mpi}
        expect_equal "$(dumpi-mpi --version)" "dumpi-mpi $TEST_VERSION"
    fi
    expect_contains "$(dumpi --version)" "$TEST_VERSION"
    expect_lacks "$(find "$PREFIX/bin" -type f ! -name dumpi-mpi -exec ldd "$PREFIX/lib/libundumpi.so" {} +)" libmpi "what the reader and tools load"

    expect_equal "$(dynamic_sections {"$PREFIX","$TEST_BUILD_DIR"}/{bin,lib} |
        matching -E 'R(UN)?PATH.*(\[:|::|:\])')" "" "search paths that include the working directory"

    local places=(-e "$TEST_SOURCE_DIR/" -e "$TEST_BUILD_DIR/" -e "$TEST_SCRATCH/first")
    expect_equal "$(matching -rIlF "${places[@]}" "$PREFIX")" "" "files that name another place"
    expect_equal "$(dynamic_sections "$PREFIX"/{bin,lib} | matching -F "${places[@]}")" "" \
        "library paths that name another place"
}

# expect_barriers_traced: the current directory holds a two-rank trace of the consumer's program.
expect_barriers_traced() {
    local rank
    for rank in 0 1; do
        expect_equal "$(call_names . $rank)" "MPI_Init MPI_Barrier MPI_Finalize" "rank $rank in $(basename "$PWD")"
    done
}

expect_dumpi_run_traces() {
    "$TEST_MPICC" -DPLAIN_MPI "$CONSUMER/barriers.c" -o barriers
    dumpi_run -- "$TEST_MPIEXEC" -n 2 ./barriers
    expect_barriers_traced
}

# build_consumer [CMAKE_OPTION...]: with CMake, into build/.
build_consumer() {
    cmake -S "$CONSUMER" -B build -DCMAKE_C_COMPILER="$TEST_CC" -DCMAKE_PREFIX_PATH="$PREFIX" "$@" >/dev/null &&
        cmake --build build >/dev/null
}
