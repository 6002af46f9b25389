# shellcheck shell=bash
# Assertions. WHAT is optional, and names the value in the message.

# fail MESSAGE
fail() {
    echo "FAIL: ${BASH_SOURCE[-1]}:${BASH_LINENO[-2]}: $*" >&2
    exit 1
}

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

# expect_failure STATUS MESSAGE COMMAND...: the command exits with STATUS and has MESSAGE in its stderr.
expect_failure() {
    local status=0 errors
    errors=$("${@:3}" 2>&1 >/dev/null) || status=$?
    expect_equal "$status" "$1" "status of '${*:3}', which said '$errors'"
    expect_contains "$errors" "$2" "stderr of '${*:3}'"
}

# eventually COMMAND...: repeats it until it succeeds, for up to a minute.
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never true: $* (${output:-} ${errors:-})"
        sleep 0.05
    done
}
