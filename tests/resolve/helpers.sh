# shellcheck shell=bash
# What the tests of the resolved reader share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# Each prints a call on MPI_COMM_WORLD of some MPI_INTs, from PEER, TAG, COUNT and more words.
send() { echo "Send dest=$1 tag=$2 count=$3 datatype=9 comm=2 ${*:4}"; }
recv() { echo "Recv source=$1 tag=$2 count=$3 datatype=9 comm=2 ${*:4}"; }
isend() { echo "I$(send "$@" | tr S s)"; }
irecv() { echo "I$(recv "$@" | tr R r)"; }
# shellcheck disable=SC2034 # the tests use it
finalize=$'Finalize\nend finalize'

# For fuzz.sh, keeps the run in this directory as an input.
keep_for_fuzzing() {
    local file
    [[ -z ${TEST_FUZZ_INPUTS:-} ]] || for file in *.bin; do
        cat "$file"
        printf '<NEXT>'
    done >"$TEST_FUZZ_INPUTS/${PWD##*/}"
}

# expect_listed WHAT LINE...: list_events prints these lines in some order, whatever the stream's flags.
expect_listed() {
    local flags
    keep_for_fuzzing
    for flags in "" ,entries,sizes ,untimed ,eager,threaded; do
        expect_equal "$(list_events "$1$flags" . | sort)" "$(printf '%s\n' "${@:2}" | sort)" "$1$flags in $PWD"
    done
    capture dumpi check --strict --exact .
    local exact="$status $output $errors"
    capture dumpi check --strict .
    expect_equal "$status $output $errors" "$exact" "check by digests in $PWD"
}

# expect_among WHAT LINE...: it prints at least these.
expect_among() {
    local line listed
    keep_for_fuzzing
    listed=$(list_events "$1" .)
    for line in "${@:2}"; do
        grep -qxF -- "$line" <<<"$listed" || fail "expected '$line' in $PWD among"$'\n'"$listed"
    done
}
