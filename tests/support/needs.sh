# shellcheck shell=bash
# What a check needs. Where it is lacking, need_* skips the test, and have_* is false and makes the test end as a skip.

# have_command NAME...
have_command() {
    local name
    for name; do
        type -P "$name" >/dev/null || { leave_out "$name is not installed" && return 1; }
    done
}

need_command() {
    have_command "$@" || exit 0
}

# have_feature NAME...: the build has those optional libraries. CMake says so, since a broken product might deny it.
have_feature() {
    local name
    for name; do
        [[ ";$TEST_FEATURES;" == *";$name;"* ]] || { leave_out "the build has no $name" && return 1; }
    done
}

need_feature() {
    have_feature "$@" || exit 0
}

# have_no_sanitizer WHAT: WHAT is the check that cannot run under one.
have_no_sanitizer() {
    [[ -z $TEST_SANITIZE ]] || { leave_out "not with a sanitizer: $1" && return 1; }
}

need_no_sanitizer() {
    have_no_sanitizer "$@" || exit 0
}

# Debian builds its MPI applications for Open MPI, and MPICH's waiting ranks spin.
need_open_mpi() {
    [[ $TEST_MPI_FAMILY == openmpi ]] || skip "this needs Open MPI"
}

# with_peer NAME: whether this is the test's run with that peer, whose directory is then TEST_PEER_DIR.
with_peer() {
    [[ ${TEST_PEER:-} == "$1" ]]
}
