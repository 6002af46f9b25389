#!/usr/bin/env bash
# Programs that use sessions, alone or beside the world.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

[[ $(nm --dynamic "$(type -P mpi_sessions)") == *MPI_Session_init* ]] || skip "this MPI has no sessions"

declare -A calls=([S]=Session_init [s]="Comm_free Session_finalize" [W]=Init [w]=Finalize
    [C]="Group_from_session_pset Comm_create_from_group Group_free" [x]="Comm_rank Sendrecv_replace")
calls[X]=${calls[x]}

# expect_calls RANK STEPS
expect_calls() {
    local i expected=()
    for ((i = 0; i < ${#2}; i++)); do
        expected+=("${calls[${2:i:1}]}")
    done
    expect_equal "$(call_names . "$1" | sed s/MPI_//g)" "${expected[*]}"
}

# expect_job STEPS_OF_RANK_0 STEPS_OF_RANK_1: sessions.c explains them.
expect_job() {
    need_untraced_success 1 mpi_sessions "$1" : -n 1 mpi_sessions "$2"
    enter_directory "$1"
    launch -n 1 "${TRACED[@]}" mpi_sessions "$1" : -n 1 "${TRACED[@]}" mpi_sessions "$2" 2>errors
    expect_equal "$(said errors)" ""
    # This also matches each message, on communicators that the ranks must have defined alike.
    expect_match "$(dumpi check . 2>&1)" '^ok: 2 ranks, [^'$'\n'']*$'
    expect_calls 0 "$1"
    expect_calls 1 "$2"
    expect_equal "$(query_trace . 'map([.rank, .args.status.source, .args.status.tag]) | unique' --calls 'Sendrecv*')" \
        "[[0,1,1],[1,0,0]]"
    expect_equal "$(query_info . '.traces | map([.state, .ending]) | unique')" '[["finished","finalize"]]'
}

expect_job SCxs SCxs
expect_job SCWXxsw SCWXxsw
expect_job WSCXwxs WSCXwxs
# In later MPICHs, ranks that differ in this order wait for each other, also untraced.
if [[ $TEST_MPI_FAMILY == openmpi || $(query_info . '.traces[0].properties.mpi') == *" 4.0"* ]]; then
    expect_job SWCXxsw WSCXxsw
fi

enter_directory joined
run_traced 3 mpi_joined_groups
expect_records
expect_contains "$(dumpi check --strict .)" "ok: 3 ranks"
