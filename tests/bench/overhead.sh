#!/usr/bin/env bash
# overhead.sh CALLS REPEATS [SST_PREFIX]: runs each pattern under each tracer and prints a line of JSON a run.
source "$(dirname "$0")/tracers.sh"

calls=$1 repeats=$2
choose_tracers "${3:-}" floor

# A tracer is not measured on what it cannot do: only the two DUMPIs turn single calls off, sst-dumpi does not
# see MPI-3, and the rest are features that the peers lack or are built without.
applies() {
    [[ ! $1:$2 =~ ^(disabled:(floor|eztrace)|iallreduce:sst|fortran:(floor|sst)|(counter|callsites):(floor|eztrace|sst))$ ]] &&
        { [[ $1 != fortran ]] || command -v fortran_loop >/dev/null; } &&
        [[ $1 != counter || -e $TEST_BUILD_DIR/tests/lib/libsoftware_counter.so ]]
}

# measure ROW TRACER REPEAT
measure() {
    local pattern=$1 ranks=1 count=$calls program=call_loop output bytes
    case $1 in
    pingpong) ranks=2 ;;
    empty) pattern=iprobe count=0 ;;
    disabled) pattern=iprobe && echo "MPI_Iprobe disable" >dumpi.conf ;;
    callsites) pattern=iprobe && echo "callsites enable" >dumpi.conf ;;
    counter) pattern=iprobe && echo "PAPI sde:::bench::ticks" >dumpi.conf ;;
    fortran) program=fortran_loop pattern=iprobe ;;
    esac
    choose_prefix "$2"
    if [[ $1:$2 == counter:dumpi ]]; then
        prefix[1]+=:$TEST_BUILD_DIR/tests/lib/libsoftware_counter.so
    fi
    if output=$(allowing "$ANY_STATUS" run_untraced $ranks measure_process "${prefix[@]}" $program "$pattern" "$count" 2>../errors); then
        bytes=$(find . -type f ! -name dumpi.conf -printf '%s\n' | jq --slurp 'add // 0')
        [[ $2 == none || $2 == floor ]] || ((bytes > 0)) || fail "$2 wrote no trace for $1"
        grep '^{"' <<<"$output" | jq --compact-output --slurp --arg row "$1" --arg tracer "$2" \
            --argjson repeat "$3" --argjson bytes "$bytes" '
            def all_of(key): map(key | values);
            {$row, $tracer, $repeat, $bytes, calls: (all_of(.calls) | max), peak_kib: (all_of(.peak_kib) | max),
             loop_ns: (all_of(.loop_ns) | max), ns: (((all_of(.end_us) | max) - (all_of(.start_us) | min)) * 1000)}'
    else
        report_failure "$@"
    fi
}

take_turns "$repeats" iprobe exchange allreduce pingpong threads disabled iallreduce fortran callsites counter empty
