#!/usr/bin/env bash
# Call paths in dump, hang and check, and in copies of a trace.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

int="count=1 datatype=9"
world="on MPI_COMM_WORLD"
names='def names: [.path[]?.function] + [select(.path_cut) | "?"] | join("<");'

# without_offsets COMMAND...
without_offsets() {
    exits '0|1' "$@" | sed -E 's/ \([a-z]+\.so\+0x[0-9a-f]+\)//g'
}

# ---- dump ----

trace_with_paths dump 1 "rank 0" "address 99 16 /absent/app 00" "Init @in=main" "Barrier comm=2 @in=main/solve/halo" \
    "Barrier comm=2 @in=main/setup/halo" "Barrier comm=2 @in=?lost/halo" "Barrier comm=2 @site=99" Finalize "end finalize"
expect_equal "$(query_trace . "$names map(names)" --paths)" '["main","halo<solve<main","halo<setup<main","halo<lost<?","<?",""]'
expect_equal "$(query_trace . 'map(.path[0] == .site) | all' --paths)" true
expect_equal "$(query_calls . 'del(.path, .path_cut)' --paths)" "$(query_calls . .)"
solve=$((0x$(nm ../dump.so | awk '$3 == "solve" { print $1 }') + 1))
expect_equal "$(query_trace . '.[1].path[1]' --paths)" "{\"function\":\"solve\",\"module\":\"$TEST_SCRATCH/dump.so\",\"offset\":$solve}"
expect_equal "$(without_offsets dumpi dump --paths . | grep -o ' at .*')" " at main
 at halo < solve < main
 at halo < setup < main
 at halo < lost < (cut)
 at app+0x10 < (cut)"
expect_equal "$(without_offsets dumpi dump . | grep -o ' at .*' | xargs)" "at main at halo at halo at halo at app+0x10"
dumpi dump --paths --calendar --format csv . >paths.csv
expect_match "$(head -n 1 paths.csv)" ',site,start_time,path,path_cut,folded,span_ns,longest_ns$'
expect_equal "$(sed -E 's/,("\[.*\]"|path|),[^,]*((,[^,]*){3})$/\2/' paths.csv)" "$(dumpi dump --calendar --format csv .)"
expect_equal "$(sed -En 's/.*,"(\[.*\])",([01]),,,$/\1/p' paths.csv | sed 's/""/"/g')" "$(query_calls . '.path // empty' --paths)"
expect_equal "$(sed -E 's/(,[^,]*){3}$//; s/.*,//' paths.csv | paste -sd ,)" "path_cut,0,0,0,1,1,"

# ---- Copies ----

dumpi dump --paths --format jsonl . >../dump.jsonl
mkdir ../copy
dumpi2dumpi -i t-0000.bin -o ../copy/t-0000.bin
expect_same_files <(dumpi dump --paths --format jsonl ../copy) ../dump.jsonl

# More text of paths than dump keeps, which is 16 MiB: 900 paths of 251 frames, each met twice.
trunk=$(printf 'trunk/%.0s' {1..250})
mapfile -t calls < <(for leaf in {1..900} {1..900}; do echo "Wtime @in=${trunk}leaf$leaf"; done)
trace_with_paths long 1 "rank 0" "${calls[@]}" "end finalize"
expect_equal "$(dumpi dump --paths --format jsonl . | tee ../long.jsonl | grep -o '"path":\[{"function":"leaf[0-9]*' | sed 's/.*leaf//' | xargs)" \
    "$(echo {1..900} {1..900})"
expect_between "$(stat -c %s ../long.jsonl)" $((33 << 20)) $((200 << 20)) "bytes of JSON"

# ---- hang ----

ring=$(for rank in {0..5}; do
    printf '%s\n' "rank $rank" "Recv $int source=$(((rank + 1) % 6)) tag=0 comm=2 @unfinished @in=main/step$((rank % 2))/halo"
done)
trace_with_paths ring 6 "$ring"
expect_equal "$(without_offsets dumpi hang .)" "Deadlock: a cycle of 6 ranks, each waiting for the next: 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> 0
  ranks 0-5: in MPI_Recv at halo from rank+1, tag 0, $world

Where they stand
  ranks 0,2,4: in MPI_Recv
    at halo < step0 < main
  ranks 1,3,5: in MPI_Recv
    at halo < step1 < main"

deep=main$(printf '/level%d' {1..20})$(printf '/again%.0s' {1..30})
trace_with_paths states 5 "rank 0" "Iprobe source=1 tag=0 comm=2 flag=0 @repeat=5 @in=main/spin" \
    "rank 1" "Wtime @in=main/early" "Wtime @in=?lost/late" \
    "rank 2" "Wtime @in=main/early" "Abort comm=2 errorcode=1 @unfinished @in=main/give_up" \
    "rank 3" "Recv $int source=1 tag=0 comm=2 @unfinished @in=$deep" \
    "rank 4" "Finalize @in=main/finish" "end finalize"
expect_equal "$(exits '0|1' dumpi hang . | sed -n '/^Where/,$p')" "Where they stand
  rank 0: polling with MPI_Iprobe
    at spin < main
  rank 1: after MPI_Wtime
    at late < lost < (cut)
  rank 2: in MPI_Abort
    at give_up < main
  rank 3: in MPI_Recv
    at again x30 < level20 < level19 < level18 < level17 < level16 < level15 < level14 < level13 < ... 10 more < level2
      < level1 < main"
COLUMNS=50 capture dumpi hang --all .
expect_equal "$(grep -o 'level[0-9]*' <<<"$output" | xargs)" "$(echo level{20..1})"
expect_width 50 "$(sed -n '/^Where/,$p' <<<"$output")"
capture dumpi hang --format json .
expect_equal "$(jq -c "$names [.ranks[0, 1, 2, 4] | names]" <<<"$output")" '["spin<main","late<lost<?","give_up<main",""]'
expect_equal "$(jq -c '.ranks[3] | [(.calls[0] | .site[:6], (.path | length)), .path == .calls[0].path]' <<<"$output")" '["again ",51,true]'

# ---- check ----

trace_with_paths faults 2 "rank 0" "define datatype 9 - 4" Init "Send $int dest=1 tag=7 comm=2 @in=main/solve/post" \
    "Bcast $int root=0 comm=2 @in=main/left" Finalize "end finalize" \
    "rank 1" "define datatype 9 - 4" Init "Ibarrier comm=3 request=3 @in=?lost/start" \
    "Bcast $int root=1 comm=2 @in=main/right" "Finalize @in=main/finish" "end finalize"
expect_equal "$(without_offsets dumpi check .)" "unmatched send: rank 0, call 2: MPI_Send of 4 bytes to rank 1, tag 7, $world at post
    from solve < main
mismatched collective: rank 0, call 3: MPI_Bcast $world at left has the root 0; rank 1 gave 1
    from main
    rank 1 at right < main
leaked request: rank 1, call 2: MPI_Ibarrier on MPI_COMM_SELF at start
    from lost < (cut)
faults: 1 unmatched message, 1 mismatched collective, 1 leaked request
ok: 2 ranks, 8 calls, no damage"
capture dumpi check --strict --format json .
expect_equal "$status" 1
expect_equal "$(jq -c "$names .faults[] | [.kind, (., .other // empty | .rank, .number, .call, names)]" <<<"$output")" \
    '["unmatched send",0,2,"MPI_Send","post<solve<main"]
["mismatched collective",0,3,"MPI_Bcast","left<main",1,3,"MPI_Bcast","right<main"]
["leaked request",1,2,"MPI_Ibarrier","start<lost<?"]'
expect_equal "$(jq -r '.faults[].text' <<<"$output")" "$(dumpi check . | grep ': rank')"
expect_equal "$(jq -c '[.ranks_read, .calls, .damage, .unmatched_messages, .mismatched_collectives, .leaked_requests]' <<<"$output")" \
    "[2,8,[],1,1,1]"
flip_bit t-0001.bin 30
capture dumpi check --format json .
expect_match "$status $(jq -r '.damage[0]' <<<"$output")" '^1 .*t-0001.bin: offset [0-9]+: '
