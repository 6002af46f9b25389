#!/usr/bin/env bash
# Heph and CTF give back all that they were given.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature babeltrace

sample_run
long=$(printf 'a%%ff%.0s' {1..9000})
mkdir odd
printf '%s\n' "rank 0" "Init argc=0 argv=" "Comm_set_name comm=2 comm_name=$long" "Info_set info=4 key= value=%5c" \
    "Group_range_incl group=3 n=1 ranges=0,4,2 newgroup=4" "Send count=9000000000 datatype=9 dest=0 tag=1 comm=2 @site=77" \
    "Dist_graph_create_adjacent comm_old=2 indegree=2 sources=0,0 sourceweights=3,4 outdegree=0 destweights=2" \
    "address 81 17 /absent/app 00" "frame 1 0 81 80" "frame 2 1 91" "frame 3 0 95 90 1" "path 1 2" "path 2 3" "path 3 1" \
    "Wtime @path="{3,1,2,1} "Waitall count=0 array_of_requests=" "Finalize" "end finalize" | scripted_trace odd/t 1
mkdir ring
printf '%s\n' "rank 0 keep=8192" Init "Barrier comm=2 @repeat=2000" Finalize "end finalize" | scripted_trace ring/t 1

for format in heph ctf; do
    round_trip odd $format
    expect_contains "$(<after.jsonl)" '"sourceweights":[3,4],"outdegree":0,"destweights":"MPI_UNWEIGHTED"'
    expect_equal "$(jq -c 'select(.path) | [(.path[] | .offset // .address), .path_cut]' after.jsonl | xargs)" \
        "[77,true] [17,null] [91,17,null] [95,true] [91,17,null]"
    round_trip ring $format
    expect_match "$errors" '^dumpi: imported .* which does not tell: the start of the run$'
    expect_contains "$(caveats stats)" flight-recorder
    round_trip t $format
    expect_equal "$errors" "dumpi: imported 27 records of 2 ranks from $(sed 's/heph/Heph/; s/ctf/CTF/' <<<$format)"
    for command in stats matrix waits; do
        expect_equal "$(dumpi $command --format json back)" "$(dumpi $command --format json t)" "$command after $format"
    done
    expect_contains "$(dumpi info back)" 'say "hi"'

    import $format --ranks 1 --from 2us --until 5us
    expect_equal "$(dumpi dump --format jsonl --ranks 1 back)" "$(dumpi dump --format jsonl --ranks 1 --from 2us --to 5us t)"
    made='.traces[] | select(.rank == 1) | .calls_made'
    expect_equal "$(exits 1 dumpi info --format json back 2>/dev/null | jq "$made")" \
        "$(dumpi info --format json t | jq "$made")" "calls made, with those that the export left out"
done

dumpi convert --to heph odd -o odd.heph
sed 's/dumpi_frame/dumpi_other/g' odd.heph >frameless
try_import frameless
expect_equal "$status" 1 "status without frames"
expect_contains "$errors" "rank 0: a frame or path is missing or wrong"

sed 's/0 500 7/0 500 x/' heph >unclocked
refused unclocked "rank 1: the property clock.init is not three times"

# The first event's class. libbabeltrace2 leaks a few bytes as it fails.
flip_bit ctf/rank-0001-thread-0 88
ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 refused ctf "ctf: rank 1, thread 0: No event class"
truncate --size -9 ctf/rank-0001-thread-0
refused ctf "rank-0001-thread-0: offset 0: the packet is cut off"
sed -i 's/tracer_name = "dumpi"/tracer_name = "other"/' ctf/metadata
refused ctf "only dumpi's own can be imported"
refused t "is a DUMPI trace already"
refused before.jsonl "is not a trace in OTF2, CTF, ovni or Heph"
refused absent "No such file"
