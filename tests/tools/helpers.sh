# shellcheck shell=bash
# What the tests of the tools share. They source this in place of support/test.sh.

# shellcheck source=../support/test.sh
source "$(dirname "$0")/../support/test.sh"
need_command jq

# make_trace NAME RANKS LINE...: moves to a new directory and writes a run there; see scripted_trace.c.
make_trace() {
    enter_directory "$1"
    printf '%s\n' "${@:3}" | scripted_trace t "$2"
}

# flip_bit FILE OFFSET
flip_bit() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf '%b' "\\0$(printf %o $((byte ^ 1)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# files_here: the names in the current directory, hidden ones too, on one line and without the run's time.
files_here() {
    find . -mindepth 1 -printf '%P\n' | sed -E 's/-[0-9.]{19}//' | sort | xargs
}

# leftovers: the temporary files of `dumpi run`.
leftovers() {
    find "$TEST_SCRATCH" -name 'dumpi-run-*' -o -name '.libdumpi-*'
}

has_no_leftovers() {
    [[ -z $(leftovers) ]]
}
