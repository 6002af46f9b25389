# shellcheck shell=bash
# shellcheck source=../analysis/helpers.sh
source "$(dirname "$0")/../analysis/helpers.sh"

# timed_paths NAME RANKS < SCRIPT: as trace_with_paths, for calls with "@FROM-TO".
timed_paths() {
    trace_with_paths "$1" "$2" "$(awk -f "$TEST_DIR/../analysis/times.awk")"
}

# lockstep NAME RANKS STEPS CALLS WORK [SAMPLES]: the last two are awk's expressions; see lockstep.awk.
lockstep() {
    printf 'function work(rank, step, phase) { return phase ? %s : 0 }\n' "$5" >"$TEST_SCRATCH/model.awk"
    printf 'function samples(rank, step, phase) { return phase ? %s : "" }\n' "${6:-\"\"}" >>"$TEST_SCRATCH/model.awk"
    timed_paths "$1" "$2" < <(awk -v ranks="$2" -v steps="$3" -v calls="$4" -f "$TEST_SCRATCH/model.awk" -f "$TEST_DIR/lockstep.awk")
}

# expect_first COMMAND TEXT [OPTION...]
expect_first() {
    expect_answer "$1" '.findings[0]' "${@:2}"
}

# shellcheck disable=SC2034 # for the tests
RELAX="Allreduce main+2/relax/global_sum;Allreduce main+2/relax+2/global_sum"
