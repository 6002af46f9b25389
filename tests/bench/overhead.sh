#!/usr/bin/env bash
# overhead.sh CALLS REPEATS [SST_PREFIX]: runs each pattern under each tracer and prints a line of JSON a run.
source "$(dirname "$0")/../support/test.sh"

calls=$1 repeats=$2 sst_prefix=${3:-}
# Yielding and polling TCP would bury the calls under system calls.
export OMPI_MCA_mpi_yield_when_idle=0 OMPI_MCA_btl=self,vader
JOB_TIMEOUT=300

tracers=(none floor dumpi)
if command -v eztrace >/dev/null; then
    tracers+=(eztrace)
fi
if [[ $sst_prefix ]]; then
    tracers+=(sst)
fi

# A tracer is not measured on what it cannot do: only the two DUMPIs turn single calls off, and sst-dumpi
# does not see MPI-3.
applies() {
    [[ ! $1:$2 =~ ^(disabled:(floor|eztrace)|iallreduce:sst)$ ]]
}

# measure ROW TRACER REPEAT
measure() {
    local pattern=$1 ranks=1 count=$calls prefix=() output bytes
    enter_directory run
    case $1 in
    pingpong) ranks=2 ;;
    empty) pattern=iprobe count=0 ;;
    disabled) pattern=iprobe && echo "MPI_Iprobe disable" >dumpi.conf ;;
    esac
    case $2 in
    floor) prefix=(env "LD_PRELOAD=$TEST_BUILD_DIR/tests/lib/libcounter_floor.so") ;;
    dumpi) prefix=(env "LD_PRELOAD=$TEST_TRACER") ;;
    sst) prefix=(env "LD_PRELOAD=$sst_prefix/lib/libdumpi.so") ;;
    eztrace) prefix=(eztrace -t "$TEST_MPI_FAMILY") ;;
    esac
    if output=$(run_untraced $ranks measure_process "${prefix[@]}" call_loop "$pattern" "$count" 2>../errors); then
        bytes=$(find . -type f ! -name dumpi.conf -printf '%s\n' | jq --slurp 'add // 0')
        [[ $2 == none || $2 == floor ]] || ((bytes > 0)) || fail "$2 wrote no trace for $1"
        grep '^{"' <<<"$output" | jq --compact-output --slurp --arg row "$1" --arg tracer "$2" \
            --argjson repeat "$3" --argjson bytes "$bytes" '
            def all_of(key): map(key | values);
            {$row, $tracer, $repeat, $bytes, calls: (all_of(.calls) | max), peak_kib: (all_of(.peak_kib) | max),
             loop_ns: (all_of(.loop_ns) | max), ns: (((all_of(.end_us) | max) - (all_of(.start_us) | min)) * 1000)}'
    elif [[ $2 == eztrace || $2 == sst ]]; then
        echo "{\"row\":\"$1\",\"tracer\":\"$2\",\"repeat\":$3,\"failed\":true}"
    else
        fail "$1 under $2: $(<../errors)"
    fi
    cd ..
    rm -r run
}

for ((repeat = 0; repeat < repeats; repeat++)); do
    echo "Round $((repeat + 1)) of $repeats" >&2
    for row in iprobe exchange allreduce pingpong threads disabled iallreduce empty; do
        # The order turns with each round, so that no tracer always follows the same one.
        for ((i = 0; i < ${#tracers[@]}; i++)); do
            tracer=${tracers[(i + repeat) % ${#tracers[@]}]}
            if applies "$row" "$tracer"; then
                measure "$row" "$tracer" "$repeat"
            fi
        done
    done
done
