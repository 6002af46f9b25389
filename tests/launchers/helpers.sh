# shellcheck shell=bash disable=SC2034
# A test that sources this starts afresh in namespaces of its own. It reaches no other host from there, and no process
# outlives it.

ISOLATED=(unshare --net --uts --pid --fork --kill-child --mount-proc)
if [[ -z ${TEST_IS_ISOLATED:-} ]] && ((EUID == 0)) && "${ISOLATED[@]}" true 2>/dev/null; then
    # The first process of the namespace has to reap orphans.
    # shellcheck disable=SC2016 # for the inner shell
    TEST_IS_ISOLATED=1 exec "${ISOLATED[@]}" bash -c 'bash "$@"; exit' - "$0" "$@"
fi
source "$(dirname "${BASH_SOURCE[0]}")/../support/test.sh"

PATH=$PATH:/usr/sbin
[[ ${TEST_IS_ISOLATED:-} ]] || skip "this needs root, and the right to make namespaces"
need_command ip hostname
ip link set lo up
# getaddrinfo() and Open MPI want another interface. This one leads nowhere.
ip link add name near type veth peer name far || skip "the kernel has no veth"
ip address add 10.0.0.1/24 dev near
ip link set dev near up
ip link set dev far up
hostname localhost

BARRIERS=$(type -P mpi_barriers)
# A library of the user's own, which leaves a file wherever an MPI program has it.
OWN_LIBRARY=$TEST_SCRATCH/own.so
"$TEST_CC" -shared -fPIC -D_GNU_SOURCE -x c - -o "$OWN_LIBRARY" <<'END'
#include <errno.h>
#include <fcntl.h>
#include <string.h>
__attribute__((constructor)) static void mark(void) {
    if (strcmp(program_invocation_short_name, "mpi_barriers") == 0)
        creat("own-library", 0600);
}
END

# job COMMAND...: it must succeed. Sets `said` to all that it printed.
job() {
    said=$(with_job_limits "$@" 2>&1) || fail "status $? from '$*', which said '$said'"
}

# expect_barriers TRACE [RANKS]: one whole run of mpi_barriers.
expect_barriers() {
    dumpi check "$1" >/dev/null
    expect_equal "$(dumpi info --format json "$1" | jq -c '[.ranks, .calls_recorded]')" "[${2:-2},$((${2:-2} * 5))]"
}

# expect_traced NAME COMMAND...: under `dumpi run`, which finds the trace.
expect_traced() {
    enter_directory "$1"
    job dumpi run --no-stats -o t/ -- "${@:2}"
    expect_contains "$said" "dumpi: traced 2 ranks, 10 calls"
    expect_barriers t
}
