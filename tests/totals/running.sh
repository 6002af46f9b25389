#!/usr/bin/env bash
# The commands read a profile while its job runs, once it is killed, and once it is recovered.
source "$(dirname "$0")/helpers.sh"

has_begun() {
    compgen -G '*.meta' >/dev/null && [[ -s ledger.0 ]] && (($(calls_in_ledger) > 1000))
}

sends_in_ledger() {
    print_ledger ledger.0 | jq "[.rows[] | select(.call == \"MPI_Isend\").$1.count] | add"
}

# While the totals change, each reading lies between what the program had counted before it and after it.
enter_directory busy
DUMPI_MODE=profile exits 137 run_alone poller -t 2 -p 0 7 1000000000 &
eventually has_begun
for _ in {1..5}; do
    sends_in_ledger returned
    as_json stats . | jq '.calls.MPI_Isend | .count, .bytes_sent / 24'
    sends_in_ledger begun
done | xargs -n 4 >readings
kill_poller $!
while read -r least count messages most; do
    expect_between "$count" "$least" "$most" "calls of MPI_Isend while it runs"
    expect_between "$messages" "$least" "$most" "their bytes, as messages"
done <readings

enter_directory stalled
exits "$NONZERO" dumpi_run --profile -o run -- "$TEST_MPIEXEC" -n 2 "${SCRIPTED[@]}" -s -p 2000 7 50 &>../log &
eventually has_stalled 2 1
expect_equal "$(info_of . '.traces | map(.state)')" '["running","running"]'
for stage in running recovered; do
    [[ $stage == running ]] || kill_poller $! # dumpi run then recovers the files
    expect_as_in_ledger unlike_counts unlike_times
    expect_equal "$(as_json hang . | jq --compact-output '.ranks | map([.state, .calls[].call])')" \
        '[["in_call","MPI_Test"],["in_call","MPI_Test"]]' "where the $stage job stands"
    exits '0|1' dumpi check . &>check.txt
    expect_contains "$(<check.txt)" "no damage"
    dumpi report . -o ../$stage.html &>/dev/null
done
expect_sound . 2>check.txt

# A rank that is killed in a call has that call, and what it sends. Here rank 1 never joins the MPI_Allreduce.
is_in_allreduce() {
    compgen -G '*.meta' >/dev/null && [[ -e ../pid.0 && -e ../pid.1 && $(calls_under_way) == MPI_Allreduce ]] &&
        [[ $(as_json stats . | jq .calls.MPI_Wait.count) == 2 ]]
}

for mode in trace profile; do
    enter_directory $mode
    DUMPI_MODE=$mode exits "$NONZERO" run_traced 2 safety_stuck straggler &>../log &
    eventually is_in_allreduce
    cat ../pid.* | exits '0|123' xargs kill -KILL 2>/dev/null
    wait $!
    eventually is_not_running
    rm ../pid.*
done
expect_same_answers . ../trace counts
expect_equal "$(as_json stats . | jq --compact-output '.calls.MPI_Allreduce | [.count, .bytes_sent]')" "[1,12]"
dumpi recover . >/dev/null
expect_same_answers . ../trace counts
