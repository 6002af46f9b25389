#!/usr/bin/env bash
# overhead.sh CALLS REPEATS [PEER=PREFIX...]: runs each pattern under each tracer and prints a line of JSON a run.
# BENCH_LOOPS chooses among the patterns.
source "$(dirname "$0")/tracers.sh"

calls=$1 repeats=$2
choose_tracers floor profile polls_all no_paths "${@:3}"

# peers_in ROW: prints a pattern for those that are measured beside dumpi's own versions. Most rows compare dumpi
# with itself, or need a feature that the others lack.
peers_in() {
    case $1 in
    iprobe | exchange | allreduce | iallreduce_in_place | paths | empty) echo '*' ;;
    pingpong) echo 'floor|eztrace|sst' ;;
    threads) echo 'polls_all|floor|eztrace|sst' ;;
    allreduce_in_place | iallreduce) echo floor ;;
    fortran_iprobe) echo 'polls_all|eztrace' ;;
    fortran_*) echo eztrace ;;
    disabled) echo sst ;;
    esac
}

applies() {
    [[ $2 == @(none|dumpi|profile|no_paths|baseline|$(peers_in "$1")) ]] &&
        { [[ $1 != fortran_* ]] || command -v fortran_loop >/dev/null; } &&
        [[ $1 != counter || -e $TEST_BUILD_DIR/tests/lib/libsoftware_counter.so ]]
}

# measure ROW TRACER REPEAT
measure() {
    local pattern=$1 ranks=1 count program=call_loop output bytes
    count=$(affordable_calls "$2" "$calls")
    case $1 in
    pingpong) ranks=2 ;;
    empty) pattern=iprobe count=0 ;;
    disabled) pattern=iprobe && echo "MPI_Iprobe disable" >dumpi.conf ;;
    counter) pattern=iprobe && echo "PAPI sde:::bench::ticks" >dumpi.conf ;;
    fortran_*) program=fortran_loop pattern=${1#fortran_} ;;
    esac
    choose_prefix "$2"
    if [[ $1 == counter && $2 != none ]]; then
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

loops=(iprobe exchange allreduce iallreduce_in_place paths allreduce_in_place iallreduce fortran_iprobe fortran_allreduce
    accumulate get_accumulate put_get flush_all datatype datatype_bcast pingpong threads disabled counter empty)
[[ -z ${BENCH_LOOPS:-} ]] || read -ra loops <<<"$BENCH_LOOPS"
take_turns "$repeats" "${loops[@]}"
