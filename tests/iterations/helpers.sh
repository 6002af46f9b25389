# shellcheck shell=bash
# shellcheck source=../analysis/helpers.sh
source "$(dirname "$0")/../analysis/helpers.sh"

# script_of RANKS HAS_PATHS BODY: BODY is that of a function in awk; see program.awk.
script_of() {
    printf 'function program(rank,    s, k) {\n%s\n}\n' "$3" >"$TEST_SCRATCH/body.awk"
    awk -v ranks="$1" -v paths="$2" -f "$TEST_SCRATCH/body.awk" -f "$TEST_DIR/program.awk"
}

# program NAME RANKS BODY: moves to a new directory and writes a run there.
program() {
    trace_with_paths "$1" "$2" "$(script_of "$2" 1 "$3")"
}

program_without_paths() {
    make_trace "$1" "$2" "$(script_of "$2" 0 "$3")"
}
