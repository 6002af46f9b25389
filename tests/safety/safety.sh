# shellcheck shell=bash
source "$(dirname "${BASH_SOURCE[0]}")/../support/test.sh"

ulimit -c 0
# A lone process of Open MPI then starts no daemon, which is quicker and leaves nothing behind when it is killed.
export OMPI_MCA_ess_singleton_isolated=1
SABOTAGE=$TEST_BUILD_DIR/tests/lib/libsabotage.so

# alone LIBRARIES COMMAND...: one rank with no launcher. Sets `status`, `output` and `errors`.
alone() {
    # The shell's own report of a signal goes nowhere.
    capture_allowing "$ANY_STATUS" with_job_limits env "LD_PRELOAD=$(preload_list "$1")" "${@:2}" 2>/dev/null
}

traced_alone() {
    alone "$TEST_TRACER" "$@"
}

sabotaged() {
    alone "$SABOTAGE:$TEST_TRACER" "$@"
}

expect_success() {
    expect_equal "$status" 0 "status of the job, which said '$errors'"
}

# warnings TEXT: the lines that the tracer wrote.
warnings() {
    matching '^dumpi: ' <<<"$1"
}

# expect_one_warning PART
expect_one_warning() {
    expect_equal "$(warnings "$errors" | wc -l)" 1 "warnings in '$errors'"
    expect_contains "$errors" "$1"
}

# suffixes [DIRECTORY]: of all files there, sorted, on one line.
suffixes() {
    find "${1:-.}" -type f | sed 's/.*\.//' | sort | xargs
}

# What recovery adds to those, in a build that can look up names.
# shellcheck disable=SC2034 # for the tests
NAMES=$([[ $TEST_FEATURES != *libdw* ]] || echo " names")

# info_of TRACE FILTER
info_of() {
    dumpi info --format json "$1" 2>/dev/null | jq --raw-output --compact-output "$2"
}

# expect_sound TRACE: it is finished and undamaged, and in the run with sst-dumpi that reads it too.
expect_sound() {
    local file
    dumpi check "$1" >/dev/null
    for file in "$1"/*.bin; do
        [[ ! -e ${file%.bin}.live ]] || fail "$file is unfinished"
        ! with_peer sst || expect_equal "$("$TEST_PEER_DIR/bin/dumpi2ascii" "$file" | grep -c ' entering at ')" \
            "$(dumpi2ascii -F "$file" | awk '$1 == "MPI_ALL_FUNCTIONS" { print $3 - $7 }')" "records that sst-dumpi reads"
    done
}
