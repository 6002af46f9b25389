#!/usr/bin/env bash
# A moved installation traces a program in each of the ways that docs/install.md gives.
source "$(dirname "$0")/installation.sh"

install_and_move
read -ra shared_flags < <(pkg-config --cflags --libs dumpi)
read -ra static_flags < <(pkg-config --static --libs dumpi | sed 's/.* -ldumpi//')

# expect_linked_tracer NAME COMPILER ARGUMENT...
expect_linked_tracer() {
    enter_directory "$1"
    "$2" -Wl,--as-needed -I"$PREFIX/include" "${@:3}" -o barriers
    run_untraced 2 ./barriers
    expect_barriers_traced
}

expect_dumpi_run_traces
expect_contains "$(dumpi_run -- printenv LD_PRELOAD 2>/dev/null)" "$PREFIX/lib/libdumpi.so.13"

expect_linked_tracer shared "$TEST_MPICC" "$CONSUMER/barriers.c" "${shared_flags[@]}"
expect_linked_tracer static "$TEST_MPICC" "$CONSUMER/barriers.c" "$PREFIX/lib/libdumpi.a" "${static_flags[@]}"
expect_lacks "$(ldd barriers)" libdumpi
expect_linked_tracer wrapped "$TEST_MPICC" "$CONSUMER/barriers.c" "@$PREFIX/share/dumpi/wrap.flags" \
    "$PREFIX/lib/libdumpi_wrap.a" "${static_flags[@]}"
if [[ -x $TEST_MPIFORT ]] && "$TEST_MPIFORT" --version &>/dev/null; then
    expect_linked_tracer fortran "$TEST_MPIFORT" "$CONSUMER/barriers.f90" "${shared_flags[@]}"
else
    leave_out "this MPI has no Fortran compiler"
fi

enter_directory cmake
build_consumer -DTRACED=ON -DMPI_C_COMPILER="$TEST_MPICC"
run_untraced 2 build/barriers
expect_barriers_traced
