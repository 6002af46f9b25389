#!/usr/bin/env bash
# hosts.sh [HOST...]: ranks find the others on their host, however they are spread. A host is a number.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_hosts
hosts=("$@")
((${#hosts[@]})) || hosts=(3 1 3 2 1 4 5 6 1 2 7)
# MPICH's waiting ranks spin.
[[ $# != 0 || $TEST_MPI_FAMILY == openmpi ]] || hosts=(3 1 1)

ranks=()
for host in "${hosts[@]}"; do
    mapfile -t there < <(on_host "node$host" $((1000 * host)))
    ranks+=(: -n 1 "${there[@]}" "${TRACED[@]}" mpi_barriers)
done
for sync in auto enable; do
    enter_directory $sync
    DUMPI_SYNC=$sync launch "${ranks[@]:1}"
    expect_sound .
    expect_equal "$(query_info . "[.traces[] | ((${hosts[0]} - (.host[4:] | tonumber)) * 1e12) as \$truth
        | .clock | length >= 2 and all((.offset_ns - \$truth | fabs) <= .error_ns and .error_ns < 100e9)] | unique")" \
        "[true]" "offsets that are right within their errors"
    expect_equal "$(query_info . '.traces | group_by(.host) | map(map(.clock) | unique | length) | unique')" "[1]" \
        "different offsets on a host"
    have_feature hwloc || continue
    expect_equal "$(query_info . '[.traces[] | select(.properties.topology) | .host] | sort')" \
        "$(query_info . '.traces | map(.host) | unique')" "hosts of the ranks with the topology"
    expect_equal "$(query_info . '[.traces[].properties["placement.cores"] | values] | length')" ${#hosts[@]} \
        "ranks that know their cores"
done
