#!/usr/bin/env bash
# C++, Fortran, frame pointers, a program at a fixed address, and the static tracer.
source "$(dirname "$0")/../support/test.sh"
source "$(dirname "$0")/unwinding.sh"

here=$PWD
flags=(-s "-Wl,-rpath,${TEST_MPICC%/*}/../lib" -pthread ${TEST_SANITIZE:+"-fsanitize=$TEST_SANITIZE"})

# Each of two runs of the loop has 10 destructors and 5 handlers.
"$TEST_MPICC" -O2 "${flags[@]}" "$TEST_DIR/objects.cpp" -lstdc++ -o objects
"$TEST_MPICC" -O0 -no-pie -D_GNU_SOURCE "${flags[@]}" "$TEST_DIR"/{awkward_stacks,odd_frames}.c -ldl -o unoptimised
"$TEST_MPICC" -O2 -D_GNU_SOURCE "${flags[@]}" "$TEST_DIR"/{awkward_stacks,odd_frames}.c "$TEST_LIB_DIR/libdumpi.a" -ldl -o static
enter_directory c++
run_unwound 1 "$here/objects"
expect_paths $((2 * 15 + 2))
enter_directory frame_pointers
run_unwound 1 "$here/unoptimised" random >/dev/null
expect_paths 4002
enter_directory linked
DUMPI_WALLTIME=exact run_preloaded "$UNWINDING_CLOCK" 1 "$here/static" signals >/dev/null
expect_paths 4002

# Its functions have more paths than a rank can keep.
enter_directory instrumented
"$TEST_MPICC" -O1 -finstrument-functions -D_GNU_SOURCE "${flags[@]}" "$TEST_DIR"/{awkward_stacks,odd_frames}.c -ldl -o program
run_traced 1 ./program many 14000 >/dev/null
expect_equal "$(query_trace . 'map(.path_cut) | unique' --paths --calls Type_size 2>/dev/null)" "[null]" "cut paths of MPI calls"

[[ $TEST_MPIFORT && $("$TEST_MPIFORT" --version) == GNU* ]] || skip "there is no gfortran for this MPI"
for binding in mpi_module mpi_f08_module; do
    enter_directory $binding
    "$TEST_MPIFORT" -O2 -fstack-arrays "-D$binding" "${flags[@]}" "$TEST_DIR/arrays.F90" -o arrays
    run_unwound 2 ./arrays
    # Eight rounds each of 1 to 5 levels, with two calls a level, on two ranks.
    expect_paths $((2 * (8 * 15 * 2 + 2)))
done
