#!/usr/bin/env bash
# dumpi stats --by path, on runs whose paths and times are known.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

int="define datatype 9 - 4"
sum="Allreduce count=1 datatype=9 op=3 comm=2"
rows='.by_path | map("\(if .cut then "?" else "" end)\(.frames | join("/")):\(.call):\(.count):\(.time_ns)") | join(" ")'

# tree [OPTION...]: the text from the tree's heading to its end.
tree() {
    dumpi stats --by path "$@" . | sed -n '/Call path$/,/^$/p'
}

# expect_totals [OPTION...]
expect_totals() {
    # shellcheck disable=SC2016 # jq's variables
    expect_answer stats '. as $all | ["count", "time_ns", "cpu_ns", "bytes_sent", "bytes_received", "unsized"] |
        map(. as $key | select(($all.by_path | map(.[$key]) | add) != $all.total[$key]))' "[]" --by path "$@"
}

# The ranks meet their paths in different orders. Two sites in `solve` are one function, and one path leads to two calls.
trace_with_paths solver 2 "rank 0" "$int" "Init @in=main @ns=1000" \
    "$sum @in=main/solve/coarse/dot @repeat=6 @ns=1000" "$sum @in=main/solve/dot @repeat=4 @ns=500" \
    "Send count=4 datatype=9 dest=1 tag=0 comm=2 @in=main/solve+2/halo @repeat=2 @ns=300" \
    "Wtime @in=?lost/halo @ns=200" "Wtick @in=?lost/halo @ns=50" "Finalize @in=main+2 @ns=100" "end finalize" \
    "rank 1" "$int" "Init @in=main @ns=1000" \
    "Recv count=4 datatype=9 source=0 tag=0 comm=2 status=0/0/16 @in=main/solve+2/halo @repeat=2 @ns=700" \
    "$sum @in=main/solve+2/coarse/dot @repeat=6 @ns=1500" "$sum @in=main/solve/dot @repeat=4 @ns=250" \
    "Wtime @ns=30" "Finalize @in=main+2 @ns=100" "end finalize"
expect_answer stats "$rows" "main/solve/coarse/dot:MPI_Allreduce:12:15000 main/solve/dot:MPI_Allreduce:8:3000 \
main:MPI_Init:2:2000 main/solve/halo:MPI_Recv:2:1400 main/solve/halo:MPI_Send:2:600 main:MPI_Finalize:2:200 \
?lost/halo:MPI_Wtime:1:200 ?lost/halo:MPI_Wtick:1:50 ?:MPI_Wtime:1:30" --by path
expect_answer stats '.by_path[0] | [.ranks, .min_ns, .min_rank, .mean_ns, .max_ns, .max_rank]' "[2,6000,0,7500,9000,1]" --by path
expect_answer stats '.by_path[3:5] | map([.ranks, .bytes_sent, .bytes_received])' "[[1,0,32],[1,32,0]]" --by path
expect_answer stats 'has("by_path")' false
expect_equal "$(tree)" "$(cat <<'T'
    Time  of MPI  Calls  of all  Call path
 22.2 us   98.8%     28   90.3%  main
 20.0 us   89.0%     24   77.4%  + solve
 15.0 us   66.7%     12   38.7%  | + coarse > dot > MPI_Allreduce
 3.00 us   13.3%      8   25.8%  | + dot > MPI_Allreduce
 2.00 us    8.9%      4   12.9%  | + halo
 1.40 us    6.2%      2    6.5%  |   + MPI_Recv
  600 ns    2.7%      2    6.5%  |   + MPI_Send
 2.00 us    8.9%      2    6.5%  + MPI_Init
  200 ns    0.9%      2    6.5%  + MPI_Finalize
  280 ns    1.2%      3    9.7%  (cut)
  250 ns    1.1%      2    6.5%  + lost > halo
  200 ns    0.9%      1    3.2%  | + MPI_Wtime
   50 ns    0.2%      1    3.2%  | + MPI_Wtick
   30 ns    0.1%      1    3.2%  + MPI_Wtime
T
)"
expect_contains "$(dumpi stats --by path .)" "60.0% of the 20 calls of MPI_Allreduce come from coarse, with 83.3% of their time"
expect_answer stats "$rows" "main/solve/coarse/dot:MPI_Allreduce:6:9000 main/solve/dot:MPI_Allreduce:4:1000" \
    --by path --ranks 1 --calls allreduce
# Rank 0's first reductions start at 1000 and 2000 ns.
expect_answer stats "$rows" "main/solve/coarse/dot:MPI_Allreduce:2:1000" --by path --ranks 0 --from 1500ns --to 2500ns
for selection in "" "--ranks 1" "--calls send,recv" "--from 2500ns --to 9100ns"; do
    read -ra options <<<"$selection"
    expect_totals "${options[@]}"
done
expect_equal "$(dumpi stats --by path --format csv . | sed -n '1p; 2p; 9p; 10p' | sed -E 's/(,[^,]*){15}$//')" \
    'frames,cut,call,ranks,count,time_ns
"[""main"",""solve"",""coarse"",""dot""]",false,MPI_Allreduce,2,12,15000
"[""lost"",""halo""]",true,MPI_Wtick,1,1,50
[],true,MPI_Wtime,1,1,30'
expect_answer stats '.by_site | map(select(.call == "MPI_Allreduce") | [.name[:4], .count, .time_ns])' '[["dot ",20,18000]]' --by site
expect_equal "$(dumpi stats --by path --format json --jobs 1 .)" "$(dumpi stats --by path --format json --jobs 3 .)"

# A nested call's time is its outer call's. Regions are counted, but are no branches. MPI_Imrecv gets its bytes.
trace_with_paths nested 1 "rank 0" "$int" "name 7 phase" "Function_enter fn=7" \
    "Comm_rank comm=2 rank=0 @in=main/free/callback @depth=1 @ns=40" "Comm_free comm=4 @in=main/free @gap=-10 @ns=500" \
    "Isend count=2 datatype=9 dest=0 tag=0 comm=2 request=3 @in=main/post" \
    "Mprobe source=0 tag=0 comm=2 message=5 status=0/0/8 @in=main/look" \
    "Imrecv count=2 datatype=9 message=5 request=4 @in=main/take" \
    "Waitall count=2 array_of_requests=3,4 array_of_statuses=0/0/0,0/0/8 @in=main" "Function_exit fn=7" "end finalize"
expect_totals
expect_totals --calls 'comm_*'
expect_answer stats '.by_path[] | select(.call == "MPI_Comm_rank") | [.count, .time_ns]' "[1,0]" --by path
expect_answer stats '.by_site[] | select(.call == "MPI_Comm_rank") | [.count, .time_ns]' "[1,40]" --by site
expect_answer stats '.by_path | map(select(.bytes_received > 0) | [.frames, .call, .count, .bytes_received])' \
    '[[["main","take"],"MPI_Imrecv",1,8]]' --by path
expect_lacks "$(tree)" Function_

# Of 50 branches the 35 heaviest are shown beside `main`; the 15 others take 1 + ... + 15 us.
mapfile -t calls < <(for i in {1..50}; do echo "Barrier comm=2 @in=main/f$i @ns=${i}000 @gap=100000"; done)
trace_with_paths many 1 "rank 0" "${calls[@]}" "end finalize"
expect_equal "$(tree | tail -n 3)" "$(cat <<'T'
 16.0 us    1.3%      1    2.0%  + f16 > MPI_Barrier
  120 us    9.4%     15   30.0%  + ... 15 lighter branches: MPI_Barrier
--all shows every branch and function
T
)"
expect_equal "$(tree --all | grep -c '+ f[0-9]* > MPI_Barrier$')" 50

# Side branches with under a fiftieth do not break a line, and are summed below it.
trace_with_paths stairs 1 "rank 0" "${calls[@]//main/main/a/b}" "Wtime @in=main @ns=1" "Wtime @in=main/a @ns=2" \
    "Barrier comm=2 @in=main/a/b/f50 @repeat=150 @ns=0" "end finalize"
expect_equal "$(tree | sed -n '2p; /lighter/p' | tr -s ' ')" " 1.28 ms 100.0% 202 100.0% main > a > b
 153 us 12.0% 19 9.4% + ... 19 lighter branches: MPI_Barrier, MPI_Wtime"

# A recursion that calls MPI at each of 200 levels, a long chain, and C++ names that no terminal holds.
long=$(printf 'VeryLongClassName%.0s' {1..12})
member=_ZN5outer5inner${#long}${long}IdE5solveEid
chain=$(printf '/link_number_%d' {1..40})
mapfile -t calls < <(path=main; for i in {1..200}; do echo "Barrier comm=2 @in=${path}/down"; path+=/down; done)
trace_with_paths wide 2 "rank 0" "$int" "${calls[@]}" "$sum @in=main$chain/$member @repeat=1000 @ns=900" \
    "Wtime @in=main/$member$(printf '/again%.0s' {1..9}) @repeat=500" "end finalize" \
    "rank 1" "$int" "$sum @in=main/$member @repeat=1000 @gap=2000 @ns=10" "end finalize"
expect_answer stats '.by_path[0].frames | [length, .[41]]' "[42,\"outer::inner::$long<double>::solve\"]" --by path
expect_totals
for columns in 40 61 80 100 200; do
    for command in "stats --by path" "stats --by path --all" "stats --by call,site,rank,comm,size,thread" waits "matrix --traffic all"; do
        read -ra arguments <<<"$command"
        # Sentences may be longer; a table's cells stand two spaces apart.
        expect_width $columns "$(COLUMNS=$columns dumpi "${arguments[@]}" . | grep '  ')"
    done
    expect_match "$(COLUMNS=$columns tree)" $'\n  900 us +([0-9.]+% +)?1,000 ' "the numbers in $columns columns"
done
expect_width 120 "$(tree)"
expect_match "$(tree)" '\+ link_number_1 > link_number_2 > [^'$'\n'']* > \.\.\. > MPI_Allreduce'
expect_contains "$(tree --all)" "again x9 > MPI_Wtime"
expect_equal "$(tree --all | grep -o 'link_number_[0-9]*' | paste -sd /)" "${chain#/}"
expect_match "$(tree --all)" ' 200\+ '
# Columns that have no room follow in a block of their own.
expect_equal "$(COLUMNS=60 dumpi stats --by call --calls wtime . | grep '^Function\|^MPI_' | tr -s ' ')" "Function Calls Time of MPI of run Min rank
MPI_Wtime 500 50.0 us 100.0% 1.4% 0 ns 1
Function Mean Max rank Sent Received
MPI_Wtime 25.0 us 50.0 us 0"

# Older traces have sites, or nothing.
make_trace sites 1 "rank 0" "address 99 16 /absent/app 00" "Barrier comm=2 @site=99 @repeat=3" "end finalize"
expect_answer stats "$rows" "?app+0x10:MPI_Barrier:3:300" --by path
make_trace none 1 "rank 0" "Barrier comm=2 @repeat=3" "end finalize"
expect_answer stats "$rows" "?:MPI_Barrier:3:300" --by path
expect_caveats stats no-sites --by path
expect_equal "$(tree)" ""
