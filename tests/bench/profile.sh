#!/usr/bin/env bash
# profile.sh CALLS REPEATS: profiles loops of so many calls, reads each with each command, and prints a line of JSON a
# reading.
source "$(dirname "$0")/../support/test.sh"

JOB_TIMEOUT=600
export OMPI_MCA_mpi_yield_when_idle=0

for pattern in exchange paths datatype_bcast; do
    enter_directory $pattern
    echo "Profiling $1 calls of $pattern" >&2
    calls=$(DUMPI_MODE=profile run_traced 1 call_loop $pattern "$1" | jq .calls)
    expect_between "$(dumpi stats --format json . | jq .total.count)" "$calls" $((calls + 10)) "calls in the profile"
    bytes=$(cat ./*.bin | wc -c)
    for ((repeat = 0; repeat < $2; repeat++)); do
        for command in info stats "stats --by path" matrix check "report --force -o ../report.html"; do
            started=$(date +%s%N)
            # shellcheck disable=SC2086 # a command with its options
            dumpi $command . &>/dev/null
            ns=$(($(date +%s%N) - started))
            echo "{\"row\":\"$pattern\",\"command\":\"${command% --force*}\",\"calls\":$calls,\"bytes\":$bytes,\"ns\":$ns}"
        done
    done
done
