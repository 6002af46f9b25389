# shellcheck shell=bash
# What the tests of this suite share. expect.h explains claims and the short form of records.
# shellcheck source=../support/test.sh
source "$(dirname "$0")/../support/test.sh"

# with_records TRACE FILTER [JQ_OPTION...]: FILTER gets the calls from `inputs`, and may use records.jq.
with_records() {
    dumpi dump --format jsonl "$1" | jq -L "$TEST_DIR" --null-input --raw-output "${@:3}" "include \"records\"; $2"
}

# list_records TRACE: a line for each record, which starts with its rank.
list_records() {
    with_records "$1" 'lines(inputs)'
}

# expect_sound TRACE
expect_sound() {
    local findings
    findings=$(dumpi check "$1" 2>&1) || fail "dumpi check $1: $findings"
}

# expect_records [TRACE [NAME]]: the trace is sound, and bears out the claims in the files NAME-RANK.
expect_records() {
    local broken
    expect_sound "${1:-.}"
    cat "${2:-claims}"-[0-9]* >all-claims
    grep -qv $'\tsection\t' all-claims || fail "the program claimed nothing"
    # shellcheck disable=SC2016 # a jq variable
    broken=$(with_records "${1:-.}" 'broken_claims(inputs; $claims)' --rawfile claims all-claims)
    [[ -z $broken ]] || fail $'\n'"$broken"
}

# expect_lines TEXT LINE...
expect_lines() {
    expect_same_files <(echo "$1") <(printf '%s\n' "${@:2}")
}

# query_info TRACE FILTER
query_info() {
    dumpi info --format json "$1" | jq --raw-output --compact-output "$2"
}

# said FILE: the tracer's messages among those of a job.
said() {
    matching '^dumpi: ' "$1"
}

# test_library NAME
test_library() {
    echo "$TEST_BUILD_DIR/tests/lib/lib$1.so"
}

# The words that start a rank traced, for jobs whose ranks differ.
# shellcheck disable=SC2034
TRACED=(env "LD_PRELOAD=$(preload_list "$TEST_TRACER")")

# on_host NAME SECONDS: prints the words that start a rank on a host whose clock is so far ahead.
on_host() {
    # shellcheck disable=SC2016 # for the inner shell
    printf '%s\n' unshare --time --monotonic "$2" --uts --fork sh -c 'hostname "$0" && exec "$@"' "$1"
}

need_hosts() {
    local there
    need_command unshare hostname
    mapfile -t there < <(on_host there 1)
    "${there[@]}" true 2>/dev/null || skip "unshare may not make time and host name namespaces here"
}

# line_of TEXT SOURCE: the number of the line that has TEXT, in a file of this suite.
line_of() {
    grep -nF "$1" "$TEST_DIR/$2" | cut -d: -f1
}
