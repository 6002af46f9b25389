#!/usr/bin/env bash
# The paths of a stripped, optimised, position-independent program without frame pointers.
source "$(dirname "$0")/../support/test.sh"
source "$(dirname "$0")/unwinding.sh"

# try CASE [ARGUMENT...]: sets `calls` to all that the program has made.
try() {
    enter_directory "$1"
    calls=$(run_unwound 1 "${PROGRAM:-awkward_stacks}" "$@")
    ((calls += 2))
}

for name in random signals fibers callback; do
    try $name
    expect_paths "$calls"
done

# Main and the function that calls MPI are two more frames, so 254 of the 400 depths fit.
try recursion
expect_paths $((254 + 2)) $((400 - 254))

# The libraries take turns at one address, and their code is the same.
try plugins "$TEST_BUILD_DIR"/tests/lib/libpath_plugin_{one,other}.so 2>"$TEST_SCRATCH/addresses"
expect_equal "$(sort -u ../addresses | wc -l)" 1 "addresses of the plugins"
expect_paths 14
expect_equal "$(query_trace . '.[1:-1] | map(.path[1].module | split("_")[-1]) | join(" ")' --paths | xargs)" \
    "$(printf 'one.so one.so other.so other.so %.0s' 1 2 3 | xargs)"

# Of 65,535 paths, 16,384 are kept for single frames. MPI_Finalize's has only one.
try many 70000
expect_paths $((49151 + 1)) 0 0 $((70002 - 49151 - 1))

[[ $(uname -m) == x86_64 ]] || skip "the other cases are in x86-64's assembly language"
try registers
expect_paths "$calls"
try no_tables
expect_paths 2 0 3

# The system's unwinder crashes here.
enter_directory wrong_tables
expect_equal "$(run_traced 1 awkward_stacks wrong_tables)" 3
expect_equal "$(query_trace . 'map([(.path | length), .path_cut // false])[1:-1] | unique' --paths)" "[[2,true]]"
