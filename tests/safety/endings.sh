#!/usr/bin/env bash
# However a job ends, its calls are kept and its status is that of the untraced job.
source "$(dirname "$0")/safety.sh"

start="MPI_Init_thread MPI_Comm_rank MPI_Comm_size MPI_Barrier MPI_Barrier MPI_Barrier"
# UCX would take a second to describe a crash.
export UCX_HANDLE_ERRORS=none ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0

# calls_of RANK: with a question mark after each that never returned.
calls_of() {
    query_trace . 'map(.call + if .unfinished then "?" else "" end) | join(" ")' --ranks "$1" 2>/dev/null
}

# expect_ending HOW STATUS FILES ENDING [CALL...]
expect_ending() {
    enter_directory "$1"
    traced_alone safety_ending "$1"
    expect_equal "$status" "$2" "status after $1"
    expect_equal "$(warnings "$errors")" ""
    expect_equal "$(suffixes)" "$3" "files after $1"
    local expected before
    expected=$(xargs <<<"$start ${*:5}")
    before=$(cksum ./*)
    expect_equal "$(calls_of 0)" "$expected" "calls after $1"
    [[ $3 != *live* ]] || expect_contains "$(dumpi info . 2>&1)" "unfinished"
    expect_equal "$(cksum ./*)" "$before" "the files after reading them"
    dumpi recover . >/dev/null
    expect_equal "$(calls_of 0)" "$expected" "calls recovered after $1"
    expect_equal "$(info_of . '.traces[0].ending')" "$4" "ending after $1"
    expect_sound .
}

expect_ending abort 7 "bin meta" abort MPI_Abort
expect_ending exit 3 "bin meta" exit
expect_ending abort_blocked 7 "bin meta" abort MPI_Abort
expect_ending exit_blocked 3 "bin meta" exit
expect_ending exit_beside_thread 3 "bin meta" exit "MPI_Recv?"
expect_equal "$(query_calls . '[.thread, .args.tag]' --calls MPI_Recv)" "[1,77]"
expect_ending _exit 4 "bin live meta" killed
expect_ending segfault 139 "bin live meta" killed
expect_ending terminate 143 "bin live meta" killed
expect_ending alarm 142 "bin live meta" killed "MPI_Recv?"
expect_ending exit_from_handler 24 "bin live meta" killed "MPI_Recv?"
expect_ending kill_after_finalize 137 "bin live meta" killed MPI_Finalize MPI_Finalized
expect_ending longjmp 0 "bin meta" finalize MPI_Comm_create_errhandler MPI_Comm_set_errhandler \
    "MPI_Comm_call_errhandler?" MPI_Sendrecv_replace MPI_Finalize

enter_directory signals
alone "" safety_ending signals
untraced=$output
traced_alone safety_ending signals
expect_equal "$(grep -v SigCgt <<<"$output")" "$(grep -v SigCgt <<<"$untraced")" "signals that are blocked and ignored"
expect_equal "$((16#${output##*SigCgt:?}))" "$((16#${untraced##*SigCgt:?} | 1 << ($(kill -l BUS) - 1)))" \
    "signals that are caught"

# Open MPI's launcher reads freed memory when it prints an abort's message, and would be under the sanitizer too.
need_no_sanitizer "an abort under the launcher"

# The launcher ends the other rank, and dumpi run recovers both.
for how in abort kill; do
    enter_directory "job_$how"
    status=0
    errors=$(allowing "$NONZERO" dumpi_run -- "$TEST_MPIEXEC" -n 2 safety_ending $how 2>&1) || status=$?
    expect_match "$how $status" '^(abort 7|kill (137|9|255))$' "status, with '$errors'"
    expect_contains "$errors" "recovered the unfinished trace"
    expect_equal "$(suffixes)" "bin bin meta$NAMES"
    expect_equal "$(calls_of 1)" "$start MPI_Recv?"
    expect_equal "$(query_calls . .args --ranks 1 --calls MPI_Recv)" \
        '{"count":5,"datatype":"MPI_INT","source":0,"tag":42,"comm":"MPI_COMM_WORLD"}'
    expect_sound .
done
