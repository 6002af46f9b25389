# shellcheck shell=bash
# What the tests of folds and profiles share.
source "$(dirname "${BASH_SOURCE[0]}")/../safety/safety.sh"

# Open MPI's launcher then ends a job at once when one of its ranks is killed.
export OMPI_MCA_odls_base_sigkill_timeout=0

# The words that go before the poller for it to have the same times in every run.
# shellcheck disable=SC2034 # for the tests
SCRIPTED=(env DUMPI_WALLTIME=exact DUMPI_CPUTIME=exact DUMPI_PLACEMENT=disable poller -c)

# with_totals FILTER [JQ_OPTION...]: jq that may use totals.jq.
with_totals() {
    jq -L "$TEST_DIR" --raw-output --sort-keys "${@:2}" "include \"totals\"; $1"
}

# as_json COMMAND ARGUMENT...: without its remarks on unfinished traces.
as_json() {
    dumpi "$1" --format json "${@:2}" 2>"$TEST_SCRATCH/remarks" || fail "dumpi $*: $(<"$TEST_SCRATCH/remarks")"
}

# stats_of TRACE: every table that a profile has too.
stats_of() {
    as_json stats --by rank,thread,site,path "$1"
}

# answers_of TRACE FILTER: the matrix, and what FILTER leaves of the stats.
answers_of() {
    { stats_of "$1" && as_json matrix --traffic all "$1"; } | with_totals "($2), (input | traffic)"
}

# expect_same_answers TRACE REFERENCE FILTER
expect_same_answers() {
    [[ -e $2/answers ]] || answers_of "$2" "$3" >"$2/answers"
    answers_of "$1" "$3" >"$1/answers"
    expect_same_files "$(realpath "$1")/answers" "$2/answers"
}

# objections CHECK...: to the poller's run in this directory. A CHECK is a function of totals.jq. It leaves
# stats.json and matrix.json.
objections() {
    local check filter=empty
    for check; do
        filter+=", $check"
    done
    stats_of . >stats.json
    as_json matrix --traffic all . >matrix.json
    with_totals ". + {\$ledgers, matrix: \$matrix[0]} | $filter" --slurpfile ledgers <(print_ledger ledger.*) \
        --slurpfile matrix matrix.json <stats.json
}

# expect_as_in_ledger CHECK...
expect_as_in_ledger() {
    expect_equal "$(objections "$@")" "" "stats against the ledger in $PWD"
}

# calls_in_ledger: all that the poller has counted in this directory.
calls_in_ledger() {
    print_ledger ledger.* | jq --slurp '[.[].rows[].returned.count] | add'
}

# has_stalled RANKS THREADS
has_stalled() {
    [[ $(find . -name 'ledger.*' -size +0 | wc -l) == "$1" ]] &&
        [[ $(print_ledger ledger.* | jq --slurp 'map(.stalled_threads) | add') == $(($1 * $2)) ]]
}

is_not_running() {
    [[ $(exits '0|1' dumpi info --format json . 2>/dev/null | jq 'any(.traces[]; .state == "running")') == false ]]
}

# kill_poller JOB: kills the ranks of the poller in this directory, and waits for that background job.
kill_poller() {
    # The launcher may end the other ranks first.
    print_ledger ledger.* | jq .pid | exits '0|123' xargs kill -KILL 2>/dev/null
    wait "$1"
    eventually is_not_running
}

# run_alone COMMAND...: one traced rank with no launcher, for the background.
run_alone() {
    # The shell's own report of a signal goes nowhere.
    with_job_limits env "LD_PRELOAD=$(preload_list "$TEST_TRACER")" "$@" 2>/dev/null
}

# calls_under_way: the functions that the run in this directory had not returned from, on one line.
calls_under_way() {
    list_unfinished ./*.bin | xargs
}
