#!/usr/bin/env bash
# planted.sh c|c++|fortran: for real jobs with a planted fault, the first finding names the planted code.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_feature libdw

# plant PROGRAM KIND EXPECTED [OPTION...]: EXPECTED matches the first finding of waits.
plant() {
    [[ ${4:-} != --sample ]] || forbid_perf probe || skip "this kernel does not allow perf events"
    enter_directory "$2"
    capture dumpi_run --no-stats --library "$TEST_TRACER" "${@:4}" -- "$TEST_MPIEXEC" -n 2 "$TEST_SCRATCH/$1" "$2"
    expect_match "$(ask waits '.findings[0]')" "$3"
}

line_of() {
    sed -n "/$2/=" "$TEST_DIR/$1"
}

# Not every wrapper tells the program where its libraries are.
flags=(-g -O2 "-Wl,-rpath,${TEST_MPICC%/*}/../lib")

case $1 in
c)
    "$TEST_MPICC" "${flags[@]}" "$TEST_DIR/faults.c" -o "$TEST_SCRATCH/faults"
    in_relax="in relax\(\), between faults.c:$(line_of faults.c 'MPI_Sendrecv(') and faults.c:$(line_of faults.c 'global_sum(in)')"
    plant faults slow_rank "^rank 1 computes .* longer than the others $in_relax"
    plant faults chain "^ranks 0-1 compute one after another in sweep\(\)"
    plant faults in_turn "^the ranks take turns at computing longest $in_relax"
    plant faults tiny_messages " messages of 8 B on average, .* in swap_cells\(\)"
    plant faults blocked_root "^rank 0 computes .* in write_log\(\), .* asleep"
    plant faults slow_step "$in_relax.* in rebuild_mesh\(\)" --sample
    plant faults slow_function "% of the computing is in look_up_table\(\)" --sample
    plant faults balanced "% of the computing is in smooth\(\)" --sample
    expect_lacks "$(ask stats '.findings[]')" "longer than"
    ;;
c++)
    need_command g++
    "$TEST_MPICC" "${flags[@]}" "$TEST_DIR/particles.cpp" -lstdc++ -o "$TEST_SCRATCH/particles"
    plant particles tiny_reductions " collective calls of 8 B on average, .* in md::Cell::energies\(\)"
    plant particles crowded "^rank 0 computes .* in md::Cell::advance\(\), .* in md::Cell::pair_forces\(\)" --sample
    ;;
fortran)
    "$TEST_MPIFORT" "${flags[@]}" "$TEST_DIR/ocean.f90" -o "$TEST_SCRATCH/ocean"
    plant ocean coast "^rank 1 computes .* in model::ocean_step\(\), between ocean.f90"
    plant ocean slow_function "% of the computing is in model::equation_of_state\(\)" --sample
    ;;
esac
