#!/usr/bin/env bash
# Programs that use sessions, alone or beside the world.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

[[ $(nm --dynamic "$(command -v mpi_sessions)") == *MPI_Session_init* ]] || skip "this MPI has no sessions"

opening="Session_init Group_from_session_pset Comm_create_from_group Group_free"
exchange="Comm_rank Sendrecv_replace"
closing="$exchange Comm_free Session_finalize"

# expect_job ORDER CALLS
expect_job() {
    enter_directory "$1"
    run_traced 2 mpi_sessions "$1" 2>errors
    expect_equal "$(said errors)" ""
    # This also matches each message, on communicators that the ranks must have defined alike.
    expect_match "$(dumpi check . 2>&1)" '^ok: 2 ranks, [^'$'\n'']*$'
    expect_equal "$(call_names . 1 | sed s/MPI_//g)" "$2"
    expect_equal "$(query_trace . 'map([.rank, .args.status.source, .args.status.tag]) | unique' --calls 'Sendrecv*')" \
        "[[0,1,1],[1,0,0]]"
    expect_equal "$(query_info . '.traces | map([.state, .ending]) | unique')" '[["finished","finalize"]]'
}

expect_job only "$opening $closing"
expect_job first "$opening Init $exchange $closing Finalize"
expect_job second "Init $opening $exchange Finalize $closing"
