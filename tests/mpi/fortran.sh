#!/usr/bin/env bash
# Usage: fortran.sh BINDING
# A Fortran program prints the same traced as untraced, and has the records of its C twin, however it is linked.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

results=("sendrecv 13 3" "waitall 15 0" "allreduce 11 0" "gatherv 1 12" "iallgatherv 1 11" "cart_rank 1 0"
    "tag_ub 1 1" "attribute 1 1234" "deleted 1234 2" "failed 1 0" "reduced 104 0" "put 11 4" "info 6 5")
here=$PWD
# Not every wrapper tells the program where its libraries are.
fortran=("$TEST_MPIFORT" "-Wl,-rpath,${TEST_MPIFORT%/*}/../lib" ${TEST_SANITIZE:+"-fsanitize=$TEST_SANITIZE"})

# Some bindings make up arguments for MPI_Init.
twin_records() {
    list_records . | sed 's/ Init .*/ Init/'
}

# expect_twin NAME LAUNCHER PROGRAM
expect_twin() {
    enter_directory "$1"
    expect_lines "$("$2" 2 "$3")" "${results[@]}"
    expect_sound .
    twin_records | grep -vw "${UNCOMPARED:-nothing}" >"$1"
    expect_same_files "$1" <(grep -vw "${UNCOMPARED:-nothing}" "$here/in_c")
}

expect_lines "$(run_traced 2 mpi_twin)" "${results[@]}"
twin_records >in_c
expect_equal "$(wc -l <in_c)" 154 "records of the C twin"

"${fortran[@]}" -g -w -fallow-argument-mismatch "-D$1" -c "$TEST_DIR/twin.F90" -o twin.o
"${fortran[@]}" twin.o -o plain
"${fortran[@]}" -Wl,--as-needed twin.o -L"$TEST_LIB_DIR" -Wl,-rpath,"$TEST_LIB_DIR" -ldumpi -o relinked

expect_lines "$(run_untraced 2 ./plain)" "${results[@]}"
expect_twin relinked run_untraced "$here/relinked"
# Calls through a binding are no PMPI_ calls, except MPI_Wtime, which may be no more than a jump to PMPI_Wtime.
DUMPI_CALLSITES=enable DUMPI_PMPI=disable UNCOMPARED=Wtime expect_twin preloaded run_traced "$here/plain"
if have_feature libdw; then
    expect_equal "$(query_trace . 'map(.site.file | split("/")[-1]) | unique')" '["twin.F90"]' "files of call sites"
    expect_equal "$(query_calls . .site.line --calls Cart_rank --ranks 0)" "$(line_of MPI_Cart_rank twin.F90)"
fi

# Open MPI comes without static archives.
cd "$here"
if [[ $(ldd plain) == *libmpichfort* ]]; then
    [[ $("$TEST_MPIFORT" -print-file-name=libmpichfort.a) == /* ]] || skip "this MPICH has no static archives"
    "${fortran[@]}" twin.o "@$TEST_BUILD_DIR/share/dumpi/wrap.flags" "$TEST_LIB_DIR/libdumpi_wrap.a" \
        -Wl,--as-needed -l:libmpichfort.a -l:libmpich.a -l:libhwloc.so.15 -l:libucp.so.0 -l:libucs.so.0 -pthread \
        -ldl -o static
    expect_lacks "$(ldd static)" libmpich
    expect_twin static run_untraced "$here/static"
fi
