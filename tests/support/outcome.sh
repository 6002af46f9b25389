# shellcheck shell=bash
# How a test fails or is skipped. Bash drops the status of "$(...)", <(...) and background jobs, so each failure
# is written to a file, which decides the outcome at the end.

FAILURES=$TEST_SCRATCH/.failures
SKIPS=$TEST_SCRATCH/.skips

# Sets of exit statuses, as patterns. 99 is a sanitizer's; above it are timeouts and signals.
# shellcheck disable=SC2034 # for the tests
{
    ORDERLY='[0-9]|[1-8][0-9]|9[0-8]'
    NONZERO='[1-9]*'
    ANY_STATUS='*'
}
allowed_statuses=0

note_failure() {
    echo "FAIL: ${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >>"$FAILURES"
}

# fail MESSAGE
fail() {
    note_failure "$@"
    exit 1
}

# watched PROGRAM ARGUMENT...: a status that is not allowed fails the test even inside a condition, where bash
# reports no error.
watched() {
    local watched_status=0
    command "$@" || watched_status=$?
    ((watched_status == 0)) || is_allowed $watched_status || note_failure "status $watched_status from: $*"
    return $watched_status
}

# is_allowed STATUS
is_allowed() {
    [[ $1 == @($allowed_statuses) ]]
}

# watch_programs PATH...: from now on, each is watched when it is called by its name.
watch_programs() {
    local path
    for path; do
        [[ ! -x $path ]] || eval "${path##*/}() { watched ${path##*/} \"\$@\"; }"
    done
}

# allowing STATUSES COMMAND...: returns the command's status, for a condition. Watched programs may end with these.
allowing() {
    local allowed_statuses=$1
    "${@:2}"
}

# leave_out REASON: the test goes on without one of its checks, and so ends as a skip unless it fails.
leave_out() {
    echo "SKIP: $*" >>"$SKIPS"
}

# skip REASON
skip() {
    leave_out "$@"
    exit 0
}

# note_error STATUS LINE
note_error() {
    # A watched program has had a better note.
    [[ $BASH_COMMAND == return*watched_status && -e $FAILURES ]] ||
        echo "FAIL: ${BASH_SOURCE[1]}:$2: status $1 from: $BASH_COMMAND" >>"$FAILURES"
}

finish_test() {
    local status=$?
    if [[ $status != 0 || -e $FAILURES ]]; then
        [[ ! -e $FAILURES ]] || uniq "$FAILURES" >&201
        echo "The test's files are in $TEST_SCRATCH" >&201
        exit 1
    fi
    if [[ -e $SKIPS ]]; then
        sort -u "$SKIPS" >&201
        status=77
    fi
    rm -rf "$TEST_SCRATCH"
    exit $status
}

# A test may end inside a function whose output is redirected. The number is above the limits that tests set.
exec 201>&2
trap finish_test EXIT
trap 'note_error $? $LINENO' ERR
