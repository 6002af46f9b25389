#!/usr/bin/env bash
# A call that is left by a jump or an exception, or interrupted by a signal or another fiber, costs no other call.
source "$(dirname "$0")/safety.sh"

# take_detour NAME COMMAND...: the trace is finished and sound, and the job did not hang.
take_detour() {
    enter_directory "$1"
    traced_alone "${@:2}"
    expect_success
    expect_equal "$(info_of . '.traces[0] | [.state, .ending]')" '["finished","finalize"]' "ending of $1"
    expect_sound .
    expect_equal "$(dumpi hang --format json . | jq .cycles)" "[]"
}

# expect_left CALLS: only these never returned, and the later calls are whole and inside no other.
expect_left() {
    expect_equal "$(warnings "$errors")" ""
    expect_equal "$(query_trace . 'map(select(.unfinished) | .call) | join(" ")')" "$1" "calls that were left"
    expect_equal "$(query_trace . 'map(select(.depth | not)) | length' --calls Barrier)" 1000 "later calls"
}

take_detour jump safety_detour jump
expect_left MPI_Pack
take_detour finalize safety_detour finalize
expect_equal "$(query_trace . 'map([.call, .depth, .unfinished])[1:]')" '[["MPI_Finalize",1,null],["MPI_Pack",null,true]]'

# MPICH's transports cannot be entered again from where they wait.
if [[ $TEST_MPI_FAMILY == openmpi ]]; then
    take_detour jump_waiting safety_detour jump_waiting
    expect_left MPI_Wait
    take_detour finalize_waiting safety_detour finalize_waiting
fi

# These signals mostly land in the tracer's own code, and often in a flush.
take_detour jump_polling safety_detour jump_polling
expect_equal "$(warnings "$errors")" ""
expect_equal "$(query_trace . 'map(select(.depth | not)) | length' --calls Barrier)" 1000 "later calls"
# Each of the 100 jumps may come after a call has begun and before the program has counted it.
expect_between "$(info_of . .calls.MPI_Wtime.recorded)" "$output" $((output + 100)) "calls to MPI_Wtime"
for round in 1 2 3 4; do
    take_detour finalize_polling$round safety_detour finalize_polling
    expect_equal "$(count_calls . --calls Finalize)" 1
done
for round in 1 2 3; do
    take_detour interrupted$round safety_detour interrupted
    read -r calls interruptions <<<"$output"
    expect_equal "$(info_of . '.calls | [.MPI_Wtime.made, .MPI_Wtime.recorded, .MPI_Wtick.made]')" "[$calls,$calls,$interruptions]"
done
expect_equal "$(info_of . '.calls.MPI_Wtick | .recorded < .made')" \
    "$(info_of . '.traces[0].properties.dropped // "" | contains("signal handler")')" "a loss, and the note of it"

if have_no_sanitizer "a change of stack"; then
    take_detour fibers_jump safety_detour fibers_jump
    expect_left "$(printf 'MPI_Ssend\n%.0s' {1..50} | xargs)"
    expect_equal "$(count_calls . --calls Isend) $(count_calls . --calls Waitall)" "200 200"
    take_detour fibers_yield safety_detour fibers_yield
    expect_left ""
    expect_equal "$(count_calls . --calls Isend) $(count_calls . --calls Comm_free)" "200 200"
    expect_contains "$(dumpi check --strict .)" "matched: 200 messages"
fi

need_command c++
"$TEST_MPICC" -O1 "$TEST_DIR/thrown.cpp" -lstdc++ "-Wl,-rpath,${TEST_MPICC%/*}/../lib" \
    ${TEST_SANITIZE:+"-fsanitize=$TEST_SANITIZE"} -o ../thrown
take_detour exception ../thrown
expect_left MPI_Send
expect_equal "$(query_calls . .error --calls Send)" MPI_ERR_RANK
expect_between "$(query_trace . '.[1].start_ns - .[0].end_ns' --calls Send,Barrier)" 300000000 60000000000 \
    "the rest after the exception, in ns"
