#!/usr/bin/env bash
# The tracer adds no more than so many instructions to a call, writing included.
source "$(dirname "$0")/../support/test.sh"
need_no_sanitizer "counting instructions"
need_command valgrind
[[ $TEST_BUILD_TYPE == Rel* ]] || skip "instructions are counted only in an optimised build"
[[ $(uname -m) == x86_64 ]] || skip "the bounds are for x86-64"

ROUNDS=20000
patterns=(iprobe exchange send allreduce general in_place datatype)
calls_per_round=(1 3 2 1 1 2 3)
# With GCC 12 they are about 380, 520, 380, 360, 900, 510 and 620. Without the quick path the others are 900 or more.
bounds=(450 620 450 430 1100 610 740)
# The tracer reads the size from a status of these two families itself. Any other MPI has to be asked.
sizes_per_round=(1 1 0 0 0 0 0)
case $TEST_MPI_FAMILY in
openmpi | mpich) size_query=0 ;;
*) size_query=400 ;;
esac

# count NAME [LIBRARY]: writes NAME.1 and so on, a file for each pattern.
# Under Valgrind the tracer would read the kernel's clocks at irregular calls, where natively it does so every 100 us.
# So it is made to read them at every call, in a function that is left out of the count.
count() {
    HWLOC_COMPONENTS=-x86 OMPI_MCA_ess_singleton_isolated=1 DUMPI_WALLTIME=exact DUMPI_PLACEMENT=disable with_job_limits \
        env "LD_PRELOAD=${2:-}" valgrind --quiet --tool=callgrind "--callgrind-out-file=$1" \
        --toggle-collect=measured_rounds --toggle-collect=clock_ask_kernel \
        --zero-before=measured_rounds --dump-after=measured_rounds counted_calls $ROUNDS "${patterns[@]}"
}

instructions_in() {
    grep -oP '^totals: \K\d+' "$1"
}

count untraced
count traced "$TEST_TRACER"
expect_equal "$(dumpi info --format json . | jq .calls_recorded)" $((13 * (ROUNDS + 1) + 5)) "calls recorded"

for i in "${!patterns[@]}"; do
    added=$(($(instructions_in traced.$((i + 1))) - $(instructions_in untraced.$((i + 1)))))
    added=$((added / (ROUNDS * calls_per_round[i])))
    echo "${patterns[i]}: $added instructions added to a call"
    bound=$((bounds[i] + size_query * sizes_per_round[i] / calls_per_round[i]))
    expect_between $added 20 $bound "instructions added to a call of ${patterns[i]}"
done
