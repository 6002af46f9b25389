#!/usr/bin/env bash
# --fail-on, the exit statuses, and the file of -o.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# program WORK CHECKS INTEGERS POLLS: 8 calls that count, and CHECKS more. A request that no test completes is waited for.
program() {
    at relax "$1" 0 "Send count=$3 datatype=9 dest=0 tag=0 comm=2"
    at check 0 0 "Send count=2 datatype=9 dest=0 tag=1 comm=2 @repeat=$2"
    at drain 0 0 "Irecv count=$3 datatype=9 source=0 tag=0 comm=2 request=2"
    at drain+2 0 0 "Test request=2 flag=0 @repeat=$4"
    at drain+2 0 0 "Wtime @repeat=$4"
    at drain+2 0 0 "$SIZE @repeat=$4"
    if (($4 % 2)); then
        at drain+3 0 0 "Wait request=2 status=0/0/$((4 * $3))"
    else
        at drain+2 0 0 "Test request=2 flag=1 status=0/0/$((4 * $3))"
    fi
    at output 0 0 "$BARRIER @repeat=4"
}

write_run base 1 program 100 2 21 2
write_run noisy 1 program 110 2 21 901
write_run slow 1 program 111 2 21 2
write_run chatty 1 program 100 3 19 3
write_run wordy 1 program 100 2 22 3

all=calls,bytes,time:10%
expect_lead "no regression" --fail-on $all base noisy base
expect_equal "$(answer '[.regressions, .total.delta_count, (.changes | rows)]' --fail-on $all base noisy)" '[[],0,"relax:Send:10:0:0:0"]'
expect_lead "no regression" --fail-on $all slow base

expect_lead "the calls rise by 1, from 10 to 11; +1 of that is MPI_Send in check(), called from main()" base chatty

# expect_regressions LIST RUN RUN TEXT
expect_regressions() {
    capture dumpi compare --fail-on "$1" "$2" "$3"
    expect_equal "$status $(sed '/^$/,$d' <<<"$output")" "1 $4"
}
expect_regressions $all base slow "regression in time: slow has 111 ms against 100 ms in base, 11.0 ms more (11.0%, where 10% is \
allowed); rank 0 computes 11.0 ms longer before MPI_Send in relax(), called from main()"
expect_regressions $all base chatty "regression in calls: chatty has 11 against 10 in base, 1 more; +1 of that is MPI_Send in \
check(), called from main()"
expect_regressions $all base wordy "regression in bytes: wordy has 104 B against 100 B in base, 4 B more; +4 B of that is MPI_Send in \
relax(), called from main()"
exits 0 dumpi compare --fail-on calls:10%,bytes:4%,time:11% base chatty wordy slow >/dev/null
exits 0 dumpi compare --fail-on bytes base chatty slow >/dev/null
capture dumpi compare --format json --fail-on calls:9.9%,bytes:3.9%,time base chatty wordy slow noisy
expect_equal "$status $(jq -c '.regressions | map([.run, .measure, .first, .value])' <<<"$output")" \
    '1 [["chatty","calls",10,11],["wordy","bytes",100,104],["slow","time",100000000,111000000]]'
expect_contains "$errors" "dumpi: regression in bytes: wordy"

for list in "" call "calls," calls,calls time:10 time:% time:-1% time:1e3% time:1.2.3% time:10%x; do
    expect_failure 2 "--fail-on takes calls, bytes and time" dumpi compare --fail-on "$list" base base
done
expect_failure 2 "name a run and at least one more" dumpi compare base

# Under --fail-on, nothing but a regression gives 1, and no failure passes.
make_trace killed 1 "rank 0" Init "$BARRIER"
make_trace lacking 2 "rank 0" Init Finalize "end finalize"
printf '%s\n' numprocs=2 fileprefix=t >t.meta
cd "$TEST_SCRATCH"
cp -r base cut
truncate -s -300 cut/t-0000.bin
for bad in absent lacking cut; do
    expect_failure 1 "dumpi: " dumpi compare base $bad
    expect_failure 2 "dumpi: " dumpi compare --fail-on calls base $bad
    expect_failure 2 "dumpi: " dumpi compare --fail-on calls $bad base
done
expect_lead "killed did not reach MPI_Finalize, so it may have done less of the work" base killed
capture dumpi compare --fail-on calls base killed
expect_match "$status $errors" "^2 .*killed did not reach MPI_Finalize, so --fail-on gives no verdict"
expect_lacks "$output" "no regression"
expect_failure 2 "No space left" bash -c 'dumpi compare --fail-on time base slow >/dev/full'

# The page is written also for a regression, and never over an input.
expect_failure 1 "wrote page.html" dumpi compare --fail-on time base slow -o page.html
expect_contains "$(<page.html)" "regression in time: slow"
expect_failure 1 "--force" dumpi compare base slow -o page.html
expect_failure 2 "--force" dumpi compare --fail-on time base slow -o page.html
expect_failure 0 "wrote page.html" dumpi compare base slow -o page.html --force
expect_lacks "$(<page.html)" "regression in time: slow"
cp slow/t-0000.bin kept
expect_failure 1 "slow/t-0000.bin" dumpi compare base slow -o slow/t-0000.bin --force
expect_same_files slow/t-0000.bin kept
