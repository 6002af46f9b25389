# shellcheck shell=bash
# Every shell test starts with:  source "$(dirname "$0")/../support/test.sh"
#
# The test then runs in an empty directory outside the checkout, which is kept if it fails. Any failed command
# fails it. The build's tools and test programs are on PATH, and settings.sh.in lists the TEST_* variables.
# To run one by hand:  TEST_BUILD_DIR=build bash tests/SUITE/NAME.sh

set -Eeuo pipefail
shopt -s inherit_errexit

TEST_BUILD_DIR=$(realpath "${TEST_BUILD_DIR:?set it to the build directory}")
# shellcheck disable=SC2034 # the test's own folder, for its data files
TEST_DIR=$(realpath "$(dirname "$0")")
# shellcheck source=/dev/null
source "$TEST_BUILD_DIR/tests/settings.sh"
# shellcheck source=tests/support/expect.sh
source "$TEST_SOURCE_DIR/tests/support/expect.sh"
# shellcheck source=tests/support/jobs.sh
source "$TEST_SOURCE_DIR/tests/support/jobs.sh"
# shellcheck source=tests/support/traces.sh
source "$TEST_SOURCE_DIR/tests/support/traces.sh"

# skip REASON
skip() {
    echo "SKIP: $*"
    exit 77
}

# need_command NAME...: skips the test unless each is installed.
need_command() {
    local name
    for name; do
        command -v "$name" >/dev/null || skip "$name is not installed"
    done
}

# enter_directory NAME: moves to a new, empty directory, so that one test can make several traces.
enter_directory() {
    mkdir "$TEST_SCRATCH/$1"
    cd "$TEST_SCRATCH/$1"
}

# mpi_library_of BINARY: its path, as the dynamic linker finds it.
mpi_library_of() {
    ldd "$1" | awk '$1 ~ /^libmpi(ch|_abi)?\.so/ { print $3 }'
}

finish_test() {
    local status=$?
    if ((status == 0 || status == 77)); then
        rm -rf "$TEST_SCRATCH"
    else
        echo "The test's files are in $TEST_SCRATCH" >&2
    fi
}

unset "${!DUMPI_@}"
export PATH="$TEST_BUILD_DIR/bin:$TEST_BUILD_DIR/tests/bin:$PATH" LC_ALL=C TZ=UTC
# A sanitizer's report must not pass for a tool's own status 1.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

TEST_SCRATCH=$(mktemp -d -t "dumpi-$(basename "$0" .sh).XXXXXX")
trap finish_test EXIT
trap 'echo "FAIL: ${BASH_SOURCE[0]}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR
# Open MPI jobs that start together race for one session directory unless each has its own.
export TMPDIR=$TEST_SCRATCH/.tmp
mkdir "$TMPDIR"
enter_directory start
