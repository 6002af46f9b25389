# shellcheck shell=bash
# Every shell test starts with:  source "$(dirname "$0")/../support/test.sh"
#
# The test then runs in an empty directory outside the checkout, which is kept if it fails. Any failed command
# fails it, also in "$(...)". The build's tools and test programs are on PATH, and fail it even in a condition:
# a test states the status that it expects of them. settings.sh.in lists the TEST_* variables.
# To run one by hand:  TEST_BUILD_DIR=build bash tests/SUITE/NAME.sh

set -Eeuo pipefail
shopt -s inherit_errexit

TEST_BUILD_DIR=$(realpath "${TEST_BUILD_DIR:?set it to the build directory}")
# shellcheck disable=SC2034 # the test's own folder, for its data files
TEST_DIR=$(realpath "$(dirname "$0")")
# shellcheck source=/dev/null
source "$TEST_BUILD_DIR/tests/settings.sh"
TEST_SCRATCH=$(mktemp -d -t "dumpi-$(basename "$0" .sh).XXXXXX")

# shellcheck source=tests/support/outcome.sh
source "$TEST_SOURCE_DIR/tests/support/outcome.sh"
# shellcheck source=tests/support/environment.sh
source "$TEST_SOURCE_DIR/tests/support/environment.sh"
# shellcheck source=tests/support/needs.sh
source "$TEST_SOURCE_DIR/tests/support/needs.sh"
# shellcheck source=tests/support/expect.sh
source "$TEST_SOURCE_DIR/tests/support/expect.sh"
# shellcheck source=tests/support/jobs.sh
source "$TEST_SOURCE_DIR/tests/support/jobs.sh"
# shellcheck source=tests/support/traces.sh
source "$TEST_SOURCE_DIR/tests/support/traces.sh"

# enter_directory NAME: moves to a new, empty directory, so that one test can make several traces.
enter_directory() {
    mkdir "$TEST_SCRATCH/$1"
    cd "$TEST_SCRATCH/$1"
}

# mpi_library_of BINARY: its path, as the dynamic linker finds it.
mpi_library_of() {
    ldd "$1" | awk '$1 ~ /^libmpi(ch|_abi)?\.so/ { print $3 }'
}

# matching GREP_ARGUMENT...: grep, for which finding nothing is no failure.
matching() {
    allowing 1 watched grep "$@" || (($? == 1))
}

watch_programs "$TEST_BUILD_DIR"/{,tests/}bin/*
enter_directory start
