# shellcheck shell=bash
# Assertions. WHAT is optional, and names the value in the message.

# expect_equal ACTUAL EXPECTED [WHAT]
expect_equal() {
    [[ $1 == "$2" ]] || fail "${3:-value}: expected '$2', got '$1'"
}

# expect_between ACTUAL LOW HIGH [WHAT]: integers, bounds included.
expect_between() {
    if ! [[ $1 =~ ^-?[0-9]+$ ]] || (($1 < $2 || $1 > $3)); then
        fail "${4:-value}: expected $2 to $3, got '$1'"
    fi
}

# expect_contains TEXT PART [WHAT]
expect_contains() {
    [[ $1 == *"$2"* ]] || fail "${3:-text}: expected '$2' in '$1'"
}

# expect_lacks TEXT PART [WHAT]
expect_lacks() {
    [[ $1 != *"$2"* ]] || fail "${3:-text}: expected no '$2' in '$1'"
}

# expect_match TEXT REGEX [WHAT]
expect_match() {
    [[ $1 =~ $2 ]] || fail "${3:-text}: expected a match for '$2' in '$1'"
}

# expect_file PATH...
expect_file() {
    local path
    for path; do
        [[ -e $path ]] || fail "$path is missing"
    done
}

# expect_same_files ACTUAL EXPECTED
expect_same_files() {
    local differences
    differences=$(diff -u "$2" "$1") || fail "$1 differs from $2:"$'\n'"${differences:0:4000}"
}

# exits STATUSES COMMAND...: it ends with one of these, as in  exits 1 dumpi check . | jq  or  exits '0|1' ...
exits() {
    local actual_status=0
    allowing "$@" || actual_status=$?
    allowing "$1" is_allowed $actual_status || fail "status of '${*:2}': expected $1, got $actual_status"
}

# expect_failure STATUS MESSAGE COMMAND...: the command exits with STATUS and has MESSAGE in its stderr.
expect_failure() {
    local status=0 errors
    errors=$(allowing "$1" "${@:3}" 2>&1 >/dev/null) || status=$?
    expect_equal "$status" "$1" "status of '${*:3}', which said '$errors'"
    expect_contains "$errors" "$2" "stderr of '${*:3}'"
}

# capture COMMAND...: sets status, output and errors. A crash fails the test.
capture() {
    capture_allowing "$ORDERLY" "$@"
}

# capture_allowing STATUSES COMMAND...
capture_allowing() {
    status=0
    output=$(allowing "$@" 2>"$TEST_SCRATCH/.errors") || status=$?
    errors=$(<"$TEST_SCRATCH/.errors")
    allowing "$1" is_allowed $status || fail "status $status from '${*:2}', which said '$errors'"
}

# expect_output STATUS LINE...: of the last capture.
expect_output() {
    expect_equal "$output" "$(printf '%s\n' "${@:2}")" "output (stderr: $errors)"
    expect_equal "$status" "$1" "status (stderr: $errors)"
}

# eventually COMMAND...: repeats it until it succeeds, for up to a minute. A crash fails the test.
eventually() {
    local deadline=$((SECONDS + 60))
    until allowing "$ORDERLY" "$@"; do
        ((SECONDS < deadline)) || fail "never true: $* (${output:-} ${errors:-})"
        sleep 0.05
    done
}
