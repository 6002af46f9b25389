#!/usr/bin/env bash
# What explains a difference in run time, on scripted runs whose times are worked out here.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# step RELAX CHECK [SUM]: lists by rank of the computing in two functions. A sum of 2 ms follows the last rank.
step() {
    local relax check other longest=0
    IFS=, read -ra relax <<<"$1"
    IFS=, read -ra check <<<"$2"
    for other in "${!relax[@]}"; do
        ((relax[other] + check[other] <= longest)) || longest=$((relax[other] + check[other]))
    done
    at relax "${relax[rank]}" 0 "$SIZE"
    at check "${check[rank]}" $((longest - relax[rank] - check[rank] + ${3:-2})) "$SUM"
}

write_run base 4 step 100,100,100,100 50,50,50,50
expect_changes "" base base
expect_equal "$(answer '[.findings, (.runs | map([.ranks, (.run_ns | ms), .count, .bytes]))]' base base)" \
    '[["base takes about as long as base (152 ms against 152 ms, +0.0%)","the calls and bytes are the same on every path, polls aside"],[[4,152,16,32],[4,152,16,32]]]'

# Three ranks wait 60 ms in `check` for one that computes in `relax`.
write_run slow 4 step 100,100,160,100 50,50,50,50
expect_changes relax:Comm_size:60:0:0:0 base slow
expect_changes relax:Comm_size:-60:0:0:0 slow base
expect_equal "$(dumpi compare base slow)" "$(cat <<'T'
slow takes 60.0 ms longer than base (212 ms against 152 ms, +39.5%), because rank 2 computes 60.0 ms longer before MPI_Comm_size in relax(), called from main()
the calls and bytes are the same on every path, polls aside

Run   Ranks  Run time  Calls  Bytes  Parallel  Load balance  Communication
base      4    152 ms     16   32 B     98.7%        100.0%          98.7%
slow      4    212 ms     16   32 B     77.8%         78.6%          99.1%

Run time  Computing  Function that calls MPI
+60.0 ms   +60.0 ms  relax

Run time  Computing  Call path
+60.0 ms   +60.0 ms  main > relax > MPI_Comm_size
T
)"
expect_equal "$(answer '.changes[0] | [.function, (.first, .last | .computing_ns | ms)]' base slow)" '["relax",400,460]'
expect_equal "$(dumpi compare --format csv base slow)" 'call,frames,function,delta_ns,delta_computing_ns,delta_mpi_ns,delta_count,delta_bytes
MPI_Comm_size,"[""main"",""relax""]",relax,60000000,60000000,0,0,0'
expect_equal "$(dumpi compare --all --jobs 1 base slow)" "$(dumpi compare --all --jobs 3 base slow)"

# A fix that shares out the same work.
write_run even 4 step 115,115,115,115 50,50,50,50
expect_lead "even takes 45.0 ms less than slow (167 ms against 212 ms, -21.2%), because rank 2 computes 45.0 ms less before \
MPI_Comm_size in relax(), called from main()" slow even
expect_contains "$(dumpi compare base even)" "because each rank computes 15.0 ms longer before MPI_Comm_size in relax()"

# Two ranks are slower, and so is the sum on all.
write_run both 4 step 100,100,100,100 50,80,50,80 12
expect_changes check:Allreduce:30:10:0:0 base both
expect_equal "$(answer '.findings[:2][] | sub(".*%\\), "; "")' base both)" "mostly because ranks 1,3 compute 30.0 ms longer before \
MPI_Allreduce in check(), called from main()
MPI_Allreduce in check(), called from main(), adds 10.0 ms, with the same calls and bytes"

# Rank 1 computes for 40 of the 60 ms that it used to wait. With 90, it is the one that the others wait for.
write_run spare 4 step 100,100,160,100 50,90,50,50
expect_changes "" slow spare
write_run beyond 4 step 100,100,160,100 50,140,50,50
expect_changes check:Allreduce:30:0:0:0 slow beyond
expect_contains "$(dumpi compare slow beyond)" "rank 1 computes 90.0 ms longer before MPI_Allreduce in check(), called from main(); \
that costs the run 30.0 ms"

# A new call of 5 ms lies within computing that is as long as before.
divided() {
    at relax/inner 90 5 "$BARRIER"
    at relax 10 0 "$SIZE"
    at check 50 2 "$SUM"
}
write_run divided 4 divided
expect_changes relax/inner:Barrier:0:5:4:0 base divided
expect_changes relax/inner:Barrier:0:-5:-4:0 divided base

# A new barrier takes over the waiting for rank 2, which costs nothing.
waits_earlier() {
    at relax $((rank == 2 ? 160 : 100)) 0 "$SIZE"
    at pause 0 $((rank == 2 ? 1 : 61)) "$BARRIER"
    at check 50 2 "$SUM"
}
write_run earlier 4 waits_earlier
expect_changes pause:Barrier:0:1:4:0 slow earlier

# The others wait in MPI_Finalize, which is outside the run time.
ends_late() {
    step 100,100,100,100 50,50,50,50
    last_ms=$((rank == 1 ? 40 : 0))
}
write_run late 4 ends_late
expect_changes :Finalize:40:0:0:0 base late

# chain WORK [OTHER_WORK]: the ranks take turns, so the run grows by four times what each computes.
chain() {
    at turn 0 $((rank * $1)) "Recv count=1 datatype=9 source=0 tag=0 comm=2 status=0/0/4"
    at turn+2 "$1" 0 "Send count=1 datatype=9 dest=0 tag=0 comm=2"
    at check "${2:-50}" $(((3 - rank) * $1 + 2)) "$SUM"
}
write_run chain 4 chain 10
write_run longer_chain 4 chain 25
expect_changes turn:Send:60:0:0:0 chain longer_chain
# Long computing beside it varies by about as much.
write_run noisy_chain 4 chain 10 500
write_run longer_noisy_chain 4 chain 25 512
expect_changes "turn:Send:60:0:0:0 check:Allreduce:12:0:0:0" noisy_chain longer_noisy_chain

# messages COUNT: two ranks exchange them, each in 1 ms, while the others wait.
messages() {
    ((rank != 0)) || at chat 0 1 "Send count=1 datatype=9 dest=1 tag=0 comm=2 @repeat=$1"
    ((rank != 1)) || at chat 0 1 "Recv count=1 datatype=9 source=0 tag=0 comm=2 status=0/0/4 @repeat=$1"
    at check 50 $((rank < 2 ? 2 : 2 + $1)) "$SUM"
}
write_run few 4 messages 10
write_run many 4 messages 110
expect_changes "chat:Recv:0:50:100:400 chat:Send:0:50:100:400" few many
expect_equal "$(answer '.by_caller | map([.name, (.delta_ns | ms), .delta_count, .delta_bytes])' few many)" '[["chat",100,200,400]]'
expect_contains "$(dumpi compare few many)" "the bytes rise by 400 B, from 72 B to 472 B; +400 B of that is MPI_Send in chat()"

# polling WORK: rank 1 polls for rank 0, once in 2 us, so most of its waiting lies between the calls.
polling() {
    if ((rank == 0)); then
        at produce "$1" 0 "Send count=1 datatype=9 dest=1 tag=0 comm=2"
    else
        echo "Iprobe source=0 tag=0 comm=2 flag=0 @in=main/consume @work=1900 @ns=100 @repeat=$(($1 * 500))"
        at consume 0 0 "Iprobe source=0 tag=0 comm=2 flag=1 status=0/0/4"
        at consume+2 0 0 "Recv count=1 datatype=9 source=0 tag=0 comm=2 status=0/0/4"
    fi
}
write_run polls 2 polling 10
write_run more_polls 2 polling 30
expect_changes produce:Send:20:0:0:0 polls more_polls

# A second thread only listens, for as long as the run lasts.
listening() {
    at relax $((rank ? $1 : 100)) $((rank ? 0 : $1 - 100)) "$BARRIER"
    at listen -"$1" "$1" "Probe source=-1 tag=9 comm=2 status=0/9/0 @thread=1"
}
write_run threads 2 listening 100
write_run slow_threads 2 listening 160
expect_changes relax:Barrier:60:0:0:0 threads slow_threads

# sampled SMOOTH NORM: rank 1 spends SMOOTH ms in one function and rank 0 100, and both NORM in another.
sampled() {
    local own=$((rank ? $1 : 100))
    printf '%s\n' "sample smooth @repeat=$own" "sample norm @repeat=$2"
    at relax $((own + $2)) $(($1 - own)) "$BARRIER"
    at smooth/norm 0 0 Wtick
}
write_run sampled 2 sampled 100 200
write_run slow_sampled 2 sampled 300 210
expect_equal "$(answer '.by_function | map([.name, (.delta_ns, .first_ns, .last_ns | ms)])' sampled slow_sampled)" \
    '[["smooth",200,200,400],["norm",10,400,420]]'
# 10 samples in 200 may be chance.
capture dumpi compare sampled slow_sampled
expect_match "$output" "^[^"$'\n'"]*; by the samples, smooth\(\) runs 200 ms longer on rank 1"$'\n'
expect_lacks "$output" "  norm"
expect_equal "$(answer '[has("by_function"), .caveats[].id]' sampled polls)" '[false,"no-samples"]'

# loaded WORK QUEUED: the kernel says that a rank has waited for a core for QUEUED of 1,000 ns.
loaded() {
    echo "property cputime.queued 1000%20$2%200"
    step "$1,$1" 50,50
}
write_run quiet 2 loaded 100 20
write_run busy 2 loaded 200 500
expect_equal "$(answer '.findings[1]' quiet busy)" "the ranks wait for a core for 50.0% of their time in busy and for 2.0% in quiet, \
so the machine's load may explain the difference"

# Exact counts go before a difference that the load may explain. The function that makes them has a wrapper's name.
exchanging() {
    echo "property cputime.queued 1000%20$2%200"
    at relax "$1" 0 "$SIZE"
    at check "$1" 0 "$SIZE"
    at smooth "$1" 0 "$SIZE"
    at solve/halo 0 0 "$BARRIER @repeat=$3"
}
write_run one_halo 2 exchanging 100 20 1
write_run six_halos 2 exchanging 150 500 6
expect_lead "the calls rise by 10, from 12 to 22; +10 of that is MPI_Barrier in solve(), called from main(), through halo()" one_halo six_halos
