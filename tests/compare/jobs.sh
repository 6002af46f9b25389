#!/usr/bin/env bash
# Real jobs: ten identical runs pass, and a planted regression is named, across builds, traces and profiles.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature libdw
need_command strip

# record NAME MODE COMMAND...
record() {
    enter_directory "$1"
    DUMPI_MODE=$2 run_traced 2 "${@:3}"
    cd "$TEST_SCRATCH"
}

for number in {1..5}; do
    record "trace$number" trace changing_program
    record "profile$number" profile changing_program
done
expect_lead "no regression" --fail-on calls,bytes trace{1..5} profile{1..5}
expect_lead "no regression" --fail-on calls,bytes profile{5..1} trace{5..1}

# Four delays of 150 ms. The rebuilt program numbers its lines from 100, after the one that says so.
record slow profile changing_program_rebuilt slow
source=$TEST_DIR/changing_program.c
line=$(($(grep -n 'after the delay' "$source" | cut -d : -f 1) - $(grep -n '^#line' "$source" | cut -d : -f 1) + 99))
expect_equal "$(answer '.changes[0] | [.frames, .function, .call, .delta_count]' trace1 slow)" \
    '[["main","relax","global_sum"],"relax","MPI_Allreduce",0]'
expect_match "$(answer '.findings[0]' trace1 slow)" \
    "rank 1 computes [0-9.]+ m?s longer before MPI_Allreduce in relax\(\) at changing_program.c:$line,"

# 24 more reductions of 4 bytes, in 4 steps on 2 ranks.
strip -o first "$(type -P changing_program)"
strip -o second "$(type -P changing_program_rebuilt)"
record stripped trace ../first
record extra profile ../second extra
expect_equal "$(answer '.changes | map(select(.delta_count != 0) | [.call, .delta_count, .delta_bytes])' stripped extra 2>/dev/null)" \
    '[["MPI_Allreduce",192,768]]'
