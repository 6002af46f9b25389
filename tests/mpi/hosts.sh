#!/usr/bin/env bash
# hosts.sh [HOST...]: ranks find the others on their host, however they are spread. A host is a number.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_hosts
hosts=("$@")
((${#hosts[@]})) || hosts=(3 1 3 2 1 4 5 6 1 2 7)
# MPICH's waiting ranks spin.
[[ $# != 0 || $TEST_MPI_FAMILY != mpich ]] || hosts=(3 1 1)

ranks=()
for host in "${hosts[@]}"; do
    mapfile -t there < <(on_host "node$host" $((1000 * host)))
    ranks+=(: -n 1 "${there[@]}" "${TRACED[@]}" mpi_barriers)
done
launch "${ranks[@]:1}"
expect_sound .

expect_equal "$(query_info . "[.traces[] | ((${hosts[0]} - (.host[4:] | tonumber)) * 1e12) as \$truth
    | .clock[] | select((.offset_ns - \$truth | fabs) <= .error_ns and .error_ns < 100e9)] | length")" \
    $((2 * ${#hosts[@]})) "offsets that are right within their errors"
expect_equal "$(query_info . '.traces | group_by(.host) | map(map(.clock) | unique | length) | unique')" "[1]" \
    "different offsets on a host"
if has_feature hwloc; then
    expect_equal "$(query_info . '[.traces[] | select(.properties.topology) | .rank]')" \
        "$(query_info . '.traces | group_by(.host) | map(.[0].rank) | sort')" "ranks with the topology"
    expect_equal "$(query_info . '[.traces[].properties["placement.cores"] | values] | length')" ${#hosts[@]} \
        "ranks that know their cores"
fi
