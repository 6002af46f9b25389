#!/usr/bin/env bash
# The scaling table and what grows, on scripted runs whose factors are worked out here.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

write_scaling_runs

# A rank computes for 200, 100 and 50 ms, and rank 0 for 0, 0 and 40 more. The gathers take 8, 32 and 128 ms.
factors='.runs[] | [.ranks, (.run_ns | ms), (.speedup, (.efficiency | .load_balance, .communication, .parallel,
    .computation_scalability, .global) | 1000 * . | round)]'
expect_equal "$(answer "$factors" n8 n2 n4)" "[2,208,1000,1000,962,962,1000,962]
[4,132,1576,1000,758,758,1000,758]
[8,218,954,611,413,252,909,229]"
# Under weak scaling a rank's computing should stay at 200 ms.
expect_equal "$(answer "$factors" --weak n2 n4 | tail -n 1)" "[4,132,3152,1000,758,758,2000,1515]"

# Ideally 8 ranks take 52 ms, 2 of them for the gathers.
expect_changes "collect:Allgather:0:126:248:992 output:Barrier:40:0:6:0 :Finalize:0:0:6:0 :Init:0:0:6:0 relax:Comm_size:0:0:6:0" n2 n4 n8
expect_changes "relax:Comm_size:-100:0:2:0 collect:Allgather:0:24:48:192 :Finalize:0:0:2:0 :Init:0:0:2:0 output:Barrier:0:0:2:0" --weak n2 n4
expect_equal "$(answer '.growing_calls | map([.call, (.by_run | map(.count))])' n2 n4 n8)" '[["MPI_Allgather",[8,56,256]]]'
expect_equal "$(answer '.scaling, .findings[]' n2 n4 n8)" "strong
on 8 ranks the run takes 1.05 times as long as on 2 (218 ms against 208 ms), a strong scaling efficiency of 23.9%
what scales worst is MPI_Allgather in collect(), called from main(): it costs 126 ms of the 166 ms lost against ideal scaling, \
and goes from 8.00 ms to 128 ms a rank
next comes the computing before MPI_Barrier in output(), called from main(): it costs 40.0 ms of the 166 ms lost against ideal \
scaling, and goes from 0 ns to 40.0 ms on the slowest rank, now 0
the factor that falls most is communication efficiency, from 96.2% to 41.3%
the run goes from 16 to 288 calls, polls aside, where as many on each rank would make 64
the calls that grow fastest are those of MPI_Allgather in collect(), called from main(): from 8 to 256 calls"
expect_match "$(dumpi compare n2 n4 n8)" $'\nn8 +8 +218 ms +288 +1.0 KiB +0.95 +22.9% +90.9% +25.2% +61.1% +41.3%\n'

# Growth that is spread over many paths is named by the function that holds them.
spread() {
    local leaf
    at relax 10 0 "$SIZE"
    for leaf in {1..9}; do
        (($1 == 0)) || at "solve/factor/leaf$leaf" 0 0 "$BARRIER @repeat=$1"
    done
}
write_run serial 1 spread 0
write_run spread 2 spread 50
expect_contains "$(dumpi compare serial spread)" \
    "the calls that grow fastest are those made within factor(), called from solve(): from 0 to 900 calls"
