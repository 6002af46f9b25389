#!/usr/bin/env bash
# Slow iterations, with their ranks and code.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

slow='.iterations.slow | map([.number, .start_ns, .time_ns, .rank, .code.function])'
findings='[.findings[] | select(test("^(iteration|every)"))]'

# Rank 0 is not among those that are followed closely, and the others wait for it. A step takes 1,003 us.
program one_rank 5 'for (s = 1; s <= 50; s++) { halo("main+1/step"); work(s == 37 && !rank ? 41000 : 1000)
    call("Allreduce", "main+1/step+2", s == 37 && rank ? 40001 : 1) }'
expect_answer stats "$slow" '[[37,36109000,41003000,0,"step"]]' --by time
expect_match "$(ask stats '.findings[0]')" \
    "^iteration 37 of 50, which begins at 36.1 ms, takes 41.0 ms and not the usual 1.00 ms; rank 0 computes 40.0 ms longer in step\(\)"
expect_contains "$(dumpi stats --by time .)" "- 37 begins at 36.1 ms and takes 41.0 ms: rank 0 computes 40.0 ms longer in step()"
expect_answer stats '.iterations.spans | [length, (map(.time_ns) | add), .[36].longest_ns]' "[50,90150000,41003000]" --by time

# The computing may come before an iteration's calls or after them. Each rank here is a program of its own.
program placed 8 'for (s = 1; s <= 50; s++) {
    if (rank == 0) work(s == 20 ? 41000 : 1000)
    if (rank == 2) pause(s == 20 ? 41000 : 1000)
    if (rank == 3) { work(1000); pause(s == 20 ? 40000 : 0) }
    if (rank == 4) work(s % 10 ? 1000 : 9000)
    if (rank == 7) work(s % 10 ? 1000 : 4000)
    if (rank == 5) work(1000 + s * s * 37 % 300)
    halo("main+1")
    if (rank == 6) solve("main+2", s == 20 ? 400 : 5 + s % 2)
    call("Allreduce", "main+3")
    if (rank == 1) work(s == 20 ? 41000 : 1000) }'
for rank in 0 1 2; do
    expect_answer stats "$slow" "[[20,19058000,41003000,$rank,\"main\"]]" --by time --ranks $rank
    expect_answer stats "$findings | length" 1 --ranks $rank
done
# A rank that has lost its core is not to blame.
expect_answer stats "[.iterations.slow[].number, $findings]" "[20,[]]" --by time --ranks 3
expect_answer stats '.iterations | [.slow_count, .slow_period]' "[5,10]" --ranks 4
expect_match "$(ask stats "${findings}[0]" --ranks 4)" "^every 10th iteration is slow, which adds 40.0 ms"
expect_answer stats "[.iterations.slow_period, $findings]" "[10,[]]" --ranks 7
expect_answer stats "[.iterations.slow_count, $findings]" "[0,[]]" --ranks 5
expect_match "$(ask stats "${findings}[0]" --ranks 6)" "^iteration 20 of 50.* rank 6 makes 1,203 calls and not the usual (18|21)$"

# More iterations than bins: the count and the slowest stay exact.
program long 1 'for (s = 1; s <= 5000; s++) { work(s == 4321 ? 90000 : s % 4 ? 100 : 140); call("Allreduce", "main+1") }'
expect_answer stats '.iterations | [.count, .usual_ns, .slow[0].number, .slow[0].time_ns, (.spans | map(.count) | add), (.spans | length <= 1024)]' \
    "[5000,101000,4321,90001000,5000,true]" --by time
