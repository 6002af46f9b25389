# shellcheck shell=bash
# Compares recorded paths with a full unwind at each call.

UNWINDING_CLOCK=$TEST_BUILD_DIR/tests/lib/libunwinding_clock.so

# run_unwound RANKS COMMAND...: traced, and with the stacks logged.
run_unwound() {
    DUMPI_WALLTIME=exact run_preloaded "$UNWINDING_CLOCK:$TEST_TRACER" "$@"
}

# expect_paths WHOLE [DEEP LOST SITE]: so many calls in the current directory are of compare_paths.c's kinds.
expect_paths() {
    expect_equal "$(compare_paths ./*.bin)" "whole $1 deep ${2:-0} lost ${3:-0} site ${4:-0} wrong 0" "paths in ${PWD##*/}"
}
