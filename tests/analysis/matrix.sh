#!/usr/bin/env bash
# dumpi matrix on scripted runs, whose traffic is known.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

edges='.edges | map("\(.from)>\(.to) \(.messages) \(.bytes)") | join(", ")'

# Communicator 4 has the ranks in reverse.
reversed() {
    echo "define comm 4 - 70 Comm_split 2 0 $((2 - $1)) 3 2; define win 1 - 90 4 70 0; Comm_split comm=2 color=0 key=0 newcomm=4"
}
access="origin_datatype=5 target_disp=0 target_datatype=5 win=1"
timed_run kinds \
    "$(reversed 0); Send count=100 dest=0 comm=4; Send count=0 dest=2 @5-6; Send count=9 dest=-2; Bcast count=8 root=0; Barrier; \
     Get origin_count=30 target_count=30 target_rank=0 $access; Get origin_count=4 target_count=4 target_rank=1 $access" \
    "$(reversed 1); Isend count=5 dest=1 request=2; Request_free request=2; Bcast count=8 root=0; Barrier" \
    "$(reversed 2); Bcast count=8 root=0; Barrier; Put origin_count=12 target_count=12 target_rank=2 $access"
expect_answer matrix "$edges" "0>2 2 100, 1>1 1 5"
expect_answer matrix "$edges" "0>1 1 8, 0>2 1 8" --traffic collective
expect_answer matrix "$edges" "1>0 1 4, 2>0 2 42" --traffic one-sided
expect_answer matrix "$edges" "0>1 1 8, 0>2 3 108, 1>0 1 4, 1>1 1 5, 2>0 2 42" --traffic all
expect_answer matrix '[.total.bytes, .by_kind[].bytes]' "[167,105,16,46]" --traffic all
expect_answer matrix "$edges" "0>2 1 0" --ranks 0 --from 4us
capture dumpi matrix --format csv .
expect_output 0 from,to,messages,bytes,reach 0,2,2,100,host 1,1,1,5,self
expect_contains "$errors" "NUMA nodes are not told apart"
expect_contains "$(dumpi matrix .)" "   Bytes from  to 0  to 1   to 2
            0              100 B
            1         5 B"
expect_contains "$(dumpi matrix .)" "Not counted: 3 one-sided operations"

lines=()
for seat in "0 a 0" "1 a 0" "2 a 1" "3 a 0-1" "4 b 0"; do
    read -r rank host numa <<<"$seat"
    lines+=("rank $rank host=$host" "property placement.numa $numa" "define datatype 5 - 1")
    for ((peer = 0; peer < 5 && rank == 0; peer++)); do
        lines+=("Send count=$((10 ** peer)) datatype=5 dest=$peer tag=0 comm=2")
    done
    lines+=("end finalize")
done
make_trace placed 5 "${lines[@]}"
for ranks in 0-4 0; do
    expect_answer matrix '.by_reach | map_values(.bytes)' '{"self":1,"numa":10,"host":1100,"network":10000,"unknown":0}' --ranks $ranks
done
expect_contains "$(dumpi matrix .)" "90.0% of the bytes go between hosts"
rm t-0004.bin
expect_equal "$(exits 1 dumpi matrix --format csv . 2>/dev/null | tail -n 1)" 0,4,1,10000,unknown

# Among many ranks, equal shares are summed before they are spread.
scripts=()
for ((rank = 0; rank < 10; rank++)); do
    scripts+=("Allreduce count=8 op=3; Allreduce count=16 op=3; Scan count=1 op=3; Bcast count=1000 root=3")
done
timed_run many "${scripts[@]}"
expect_answer matrix '[.total.messages, .total.bytes, (.edges[] | select(.from == 3 and (.to == 2 or .to == 4)) | .bytes)]' \
    "[$((2 * 90 + 45 + 9)),$((24 * 90 + 45 + 9000)),1024,1025]" --traffic collective
expect_match "$(dumpi matrix --traffic collective .)" $'Reach\n +3 +4 +4 .*and 70 more'
expect_answer matrix '.findings[0]' "there is no point-to-point message"
