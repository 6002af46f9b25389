#!/usr/bin/env bash
# `dumpi replay` predicts what the formula in docs/simulation.md gives, and fails on a deadlock.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature simgrid

# expect_time NANOSECONDS [OPTION...]
expect_time() {
    expect_between "$(replayed .predicted_ns "${@:2}")" $(($1 - 2)) $(($1 + 2)) "predicted time with '${*:2}'"
}

# ping_pong BYTES PARTNER RANKS: ten round trips between rank 0 and another, with no computation.
ping_pong() {
    local scripts=() trip
    for ((trip = 0; trip < $3; trip++)); do scripts+=(""); done
    for trip in {1..10}; do
        scripts[0]+="Send count=$1 dest=$2 @gap=100; Recv count=$1 source=$2 @gap=100;"
        scripts[$2]+="Recv count=$1 source=0 @gap=100; Send count=$1 dest=0 @gap=100;"
    done
    scripted_run "ping-$1-$2-$3" "${scripts[@]}"
}

# Twenty times the latency and the size over the bandwidth, and then 900 ns before MPI_Finalize.
for bytes in 0 1000 1000000; do
    ping_pong $bytes 1 2
    expect_time $((20 * (1000 + bytes * 2 / 25) + 900))
    expect_time $((20 * (50000 + bytes) + 900)) --latency 50us --bandwidth 1GB/s
    expect_time $((20 * (bytes * 8) + 900)) --latency 0 --bandwidth 1Gbps
done
expect_equal "$(replayed '[.recorded_ns, .messages, .bytes, .bytes_sent, .point_to_point.bytes, .topology]')" \
    '[2900,20,20000000,20000000,20000000,"flat:2"]'
capture dumpi replay --latency 2e-6 --bandwidth 1e9 t
expect_output 0 "machine           2 ranks, 1 per node, on flat:2 with 1 GB/s and 2 us" \
    "predicted time    0.020040900 s, 691065.5% of the recorded" "recorded time     0.000002900 s" \
    "computation       0.000000900 s on the busiest rank" "delivered         20 messages, 20,000,000 bytes" \
    "  point to point  20 messages, 20,000,000 bytes"
expect_equal "$errors" ""
expect_time $((20 * (200 + 100000) + 900)) --ranks-per-node 2
for topology in flat fat-tree torus dragonfly "fat tree"; do
    expect_time $((20 * (1000 + 80000) + 900)) --topology "$topology"
done

cat >platform.xml <<'END'
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="500MBps" lat="3us"/>
</platform>
END
expect_time $((20 * (6000 + 2000000) + 900)) --platform platform.xml
expect_time $((20 * (6000 + 4000000) + 900)) --platform platform.xml --cfg network/bandwidth-factor:0.5
sed 's|  <cluster|<config><prop id="network/TCP-gamma" value="3000"/></config>&|' platform.xml >window.xml
expect_time $((20 * (6000 + 4000000) + 900)) --platform window.xml
expect_failure 1 "absent.xml: No such file" dumpi replay --platform absent.xml t
echo "<platform>" >broken.xml
expect_failure 1 "the simulation on broken.xml failed" dumpi replay --platform broken.xml t
expect_failure 2 "leave out --bandwidth" dumpi replay --platform platform.xml --latency 1us t
expect_failure 2 "--bandwidth takes a rate" dumpi replay --bandwidth 0 t
expect_failure 2 "--latency takes a time" dumpi replay --latency 3furlongs t
expect_failure 2 "the topologies are flat, fat-tree, torus and dragonfly" dumpi replay --topology ring t
expect_failure 1 "is one rank of 2" dumpi replay t/t-0000.bin

# Distance counts: four links of a ring, and four half-latency links over the top of a tree.
ping_pong 0 4 8
expect_time $((20 * 4000 + 900)) --topology torus:8
expect_time $((20 * 2000 + 900)) --topology fat-tree:4x2
expect_time $((20 * 1500 + 900)) --topology dragonfly:4x2x1
expect_failure 1 "4 nodes are too few for 8 ranks" dumpi replay --topology torus:2x2 --ranks-per-node 1 t

# Every built-in shape has a route between any two nodes.
for ranks in 1 3 18 37; do
    mapfile -t scripts < <(printf "Alltoall sendcount=8 recvcount=8%.0s\n" $(seq $ranks))
    scripted_run "all-$ranks" "${scripts[@]}"
    for topology in fat-tree torus dragonfly; do
        expect_equal "$(replayed .messages --topology $topology)" $((ranks * (ranks - 1))) "$topology of $ranks"
    done
done

# Two messages into one node share its link.
scripted_run shared "Irecv count=1000000 source=1 request=2 @gap=100; Irecv count=1000000 source=2 request=3 @gap=100; \
    Waitall count=2 array_of_requests=2,3 @gap=100" "Send count=1000000 dest=0 @gap=100" "Send count=1000000 dest=0 @gap=100"
expect_time $((1000 + 160000 + 900))

# A small message travels while its receiver computes; a large or synchronous one does not.
scripted_run eager "Send count=1000 dest=1 @gap=100" "Recv count=1000 source=0 @gap=1000100"
expect_time $((1000000 + 900))
expect_time $((1000000 + 1080 + 900)) --eager-limit 999
scripted_run synchronous "Ssend count=1000 dest=1 @gap=100" "Recv count=1000 source=0 @gap=1000100"
expect_time $((1000000 + 1080 + 900))

scripted_run crossed "Send count=70000 dest=1; Recv count=70000 source=1" "Send count=70000 dest=0; Recv count=70000 source=0"
expect_failure 1 "rank 0, in MPI_Send, waits for rank 1 to receive 70,000 bytes with tag 0" dumpi replay t
expect_equal "$(replayed .messages --eager-limit 1MiB)" 2
scripted_run hung "Recv count=8 source=1 @unfinished!" "Barrier @unfinished!"
expect_failure 1 "deadlock in the simulation: a cycle" dumpi replay t
scripted_run unsent "Recv count=8 source=1 tag=4" ""
expect_failure 1 "waits for a message from rank 1 with tag 4, but that rank has ended" dumpi replay t
# A rank that was killed might still have sent it.
scripted_run killed "Recv count=8 source=1 @unfinished!" "!"
expect_equal "$(replayed .unmatched 2>/dev/null)" 1

# Of the requests that were pending, only those that a rank was waiting for count.
pending=("Irecv count=8 source=1 request=2; Isend count=8 dest=1 tag=1 request=3"
    "Irecv count=8 source=0 request=2; Irecv count=8 source=0 tag=1 request=3")
scripted_run pending "${pending[0]}; Wait request=3 @unfinished!" "${pending[1]}; Wait request=3 @unfinished!"
expect_equal "$(replayed '[.messages, .unmatched]' 2>/dev/null)" "[1,2]"
scripted_run waiting "${pending[0]}; Wait request=2 @unfinished!" \
    "${pending[1]}; Waitall count=2 array_of_requests=2,3 @unfinished!"
expect_failure 1 "rank 1, in MPI_Waitall, waits for a message from rank 0 with tag 0" dumpi replay t

# A put needs nothing of its target, and a get has to ask first.
window() {
    echo "define comm 4 - 70 Comm_dup 2 0 $1 2 0; define win 1 - 90 4 70; Win_allocate comm=4 win=1 @gap=100"
}
transfer="origin_count=1000000 origin_datatype=5 target_rank=1 target_count=1000000 target_datatype=5 win=1 @gap=100"
scripted_run one_sided "$(window 0); Put $transfer; Win_flush rank=1 win=1 @gap=100; Get $transfer; \
    Win_flush rank=1 win=1 @gap=100; Comm_rank rank=0 @gap=1000000" "$(window 1); Win_free win=1 @gap=500000"
expect_time $((81000 + 82000 + 1000900))
# Flattened, the target posts its ends before it computes, and waits for them when it frees the window.
judge
expect_equal "$(flat_calls 0), $(flat_calls 1)" "Isend Wait Irecv Wait, Irecv Isend Waitall"
expect_equal "$(query_trace f 'map(.start_ns % 1e6)' --ranks 1)" "[1000,1100,1100,501000,502100]"

# Idling between polls is no computation, and work between them is.
for cpu in 1000 1000000; do
    scripted_run "polls-$cpu" "Send count=0 dest=1" \
        "Irecv count=0 source=0 request=2; Test request=2 flag=0; Test request=2 flag=0 @gap=1000100 @cpu=$cpu @repeat=50; Test request=2 flag=1"
    expect_equal "$(replayed '.computation_ns / 1e6 | round')" $((cpu > 1000 ? 50 : 0))
done

# A flood of gets, which fill the link: a round trip, and the bytes over the bandwidth.
fence="Win_fence assert=0 win=1"
window="define win 1 - 90 2 0 0; Win_create size=64 disp_unit=1 info=0 comm=2 win=1; $fence"
scripted_run flood "$window; Get origin_count=5000 origin_datatype=5 target_rank=1 target_disp=0 target_count=5000 target_datatype=5 win=1 \
    @repeat=100000 @gap=150; $fence" "$window; $fence"
expect_equal "$(replayed '[.one_sided[], (.predicted_ns / 1e6 | round)]' --bandwidth 1GB/s)" "[100000,500000000,500]"

# A burst of small messages still takes one latency.
scripted_run burst "Send count=0 dest=1 @repeat=1000 @gap=100" "Recv count=0 source=0 @repeat=1000 @gap=100"
expect_equal "$(replayed '.predicted_ns / 1e6 | round' --latency 100ms)" 100
