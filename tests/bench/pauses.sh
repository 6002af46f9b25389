#!/usr/bin/env bash
# pauses.sh CALLS REPEATS [PEER=PREFIX...]: how long single calls take, back to back and a millisecond apart.
source "$(dirname "$0")/tracers.sh"

calls=$1
choose_tracers floor profile polls_all no_paths "${@:3}"

measure() {
    local arguments output
    arguments=("$(affordable_calls "$2" "$calls")" 0)
    [[ $1 == dense ]] || arguments=(500 1000000)
    choose_prefix "$2"
    if output=$(allowing "$ANY_STATUS" run_untraced 1 "${prefix[@]}" call_pauses "${arguments[@]}" 2>../errors); then
        grep '^{"' <<<"$output" | jq --compact-output --arg row "$1" --arg tracer "$2" '. + {$row, $tracer}'
    else
        report_failure "$@"
    fi
}

take_turns "$2" dense sparse
