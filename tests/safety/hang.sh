#!/usr/bin/env bash
# dumpi hang on a real job: while it runs, once it is killed, and once it is recovered.
source "$(dirname "$0")/safety.sh"

ranks=$(affordable_ranks 3)

verdict() {
    exits '0|1' dumpi hang --format json . 2>/dev/null | jq --compact-output '[.verdict, .cycles, .culprits]'
}

has_verdict() {
    compgen -G '*.meta' >/dev/null && [[ $(verdict) == "$1" ]]
}

is_not_running() {
    [[ $(exits '0|1' dumpi info . 2>&1) != *running* ]]
}

# expect_hang HOW VERDICT TEXT...
expect_hang() {
    enter_directory "$1"
    exits "$NONZERO" run_traced "$ranks" safety_stuck "$1" &>../log &
    local job=$! stage text
    eventually has_verdict "$2"
    expect_contains "$(exits '0|1' dumpi info . 2>&1)" running
    expect_failure 1 running dumpi recover .
    for stage in running killed recovered; do
        if [[ $stage == killed ]]; then
            # The launcher may end the other ranks first.
            cat ../pid.* | exits '0|123' xargs kill -KILL 2>/dev/null
            wait $job
            eventually is_not_running
        elif [[ $stage == recovered ]]; then
            allowing 1 dumpi recover . &>/dev/null || [[ $1 == absent ]]
            expect_lacks "$(suffixes)" live
        fi
        expect_equal "$(verdict)" "$2" "verdict on the $stage job"
        for text in "${@:3}"; do
            expect_contains "$(exits '0|1' dumpi hang . 2>/dev/null)" "$text" "report on the $stage job"
        done
    done
    rm ../pid.*
}

deadlock="[\"deadlock\",[[$(seq --separator , 0 $((ranks - 1)))]],[]]"
expect_hang cycle "$deadlock" MPI_Waitall "tag 9" reversed
expect_hang straggler '["held_up",[],[1]]' MPI_Allreduce reversed "rank 1"
expect_hang absent '["held_up",[],[1]]' "in MPI_Init at main" ", waiting for rank 1" "rank 1: has not called MPI_Init"

# Where the buffers cannot be mapped, a thread copies them to the file.
need_no_sanitizer "a stand-in for the system's calls"
TEST_TRACER=$SABOTAGE:$TEST_TRACER
mv ../cycle ../mapped
SABOTAGE_NO_SHARED_MAPS=1 expect_hang cycle "$deadlock" MPI_Waitall "tag 9"
expect_equal "$(grep -c "cannot be mapped" ../log)" 1 "warnings"
expect_contains "$(info_of . '.traces[0].properties.dropped')" "could not be mapped"
