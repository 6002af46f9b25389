#!/usr/bin/env bash
# Every command works on a run that has more ranks than it may open files, finished or killed.
source "$(dirname "$0")/../support/test.sh"
# shellcheck source=commands.sh
source "$TEST_DIR/commands.sh"

ranks=36 steps=3
rank_calls=$((14 * steps + 6)) messages=$((ranks * (6 * steps + 1)))
calls=$((ranks * rank_calls))

# run NAME: leaves what it printed in ./printed.
run() {
    local command jobs=()
    rm -rf in out
    mkdir out
    prepare_command "$1"
    ! takes_jobs "$1" || jobs=(--jobs 3)
    (ulimit -n 24 && "${command[@]}" "${jobs[@]}" >printed 2>messages) || fail "$1: $(<messages)"
}

recorded() {
    dumpi info --format json "$1" 2>/dev/null | jq .calls_recorded
}

page_data() {
    sed -n 's|^<script id="data" type="application/json">\(.*\)</script>$|\1|p' out/report.html | jq -c "$1"
}

files_named() {
    find out -name "$1" | wc -l
}

verify() {
    case $1 in
    info) expect_match "$(<printed)" "$((ranks * 6 * steps)) +MPI_Isend" ;;
    dump | jsonl) expect_equal "$(wc -l <printed)" $calls ;;
    stats) expect_match "$(<printed)" "MPI_Waitall +$((ranks * steps)) " ;;
    matrix) expect_contains "$(<printed)" "$messages point-to-point messages" ;;
    waits) expect_contains "$(<printed)" "MPI_Allreduce" ;;
    report) expect_equal "$(page_data '.timeline | [.calls, .messages]')" "[$calls,$messages]" ;;
    compare) expect_match "$(<printed)" "the same on every path.* 36 .* 1,728 " ;;
    check) expect_contains "$(<printed)" "1,728 calls" ;;
    hang) expect_contains "$(<printed)" "ranks 0-35: finished MPI_Finalize" ;;
    pack | unpack | import | dumpi2dumpi) expect_equal "$(recorded out)" $calls ;;
    flatten) expect_equal "$(files_named '*.bin')" $ranks ;;
    otf2 | dumpi2otf2) expect_equal "$(files_named '*.evt')" $ranks ;;
    ctf) expect_equal "$(files_named 'rank-*')" $ranks ;;
    ovni) expect_equal "$(files_named stream.obs)" $ranks ;;
    heph) expect_equal "$(grep -aoh MPI_Waitall -r out | wc -l)" $((ranks * steps)) ;;
    paraver) expect_equal "$(grep -c '^3:' out/t.prv)" $messages ;;
    perfetto) expect_contains "$(tr -cd '[:print:]' <out/t)" "rank 35" ;;
    chrome) expect_equal "$(jq '[.traceEvents[] | select(.ph == "s")] | length' out/t)" $messages ;;
    simgrid) expect_equal "$(wc -l <out/t/list.txt)" $ranks ;;
    dumpi2ascii) expect_equal "$(grep -c entering printed)" $rank_calls ;;
    ascii2dumpi) expect_equal "$(count_calls out/t-0000.bin)" $rank_calls ;;
    dumpistats) expect_equal "$(grep -vc '^#' out/t-bin0-0.tbl)" $ranks ;;
    *) fail "nothing verifies $1" ;;
    esac
}

mkdir t
halo_run t/t 4 3 3 $steps
for name in "${COMMANDS[@]}"; do
    [[ ! $name =~ otf2|import ]] || have_feature otf2 || continue
    [[ $name != *pack ]] || have_feature zstd || continue
    run "$name"
    verify "$name"
done

# Rank 18 makes 6 more calls, its 6 neighbours 13, and the rest 14.
enter_directory killed
mkdir t
halo_run t/t 4 3 3 $steps killed
calls=$((ranks * (14 * steps + 3) + 6 + 6 * 13 + (ranks - 7) * 14))
for name in "${KILLED_COMMANDS[@]}"; do
    run "$name"
    case $name in
    report) expect_equal "$(page_data .timeline.calls)" $calls ;;
    hang) expect_equal "$(dumpi hang --format json t 2>/dev/null | jq -c '[.verdict, .culprits, (.blocked | length)]')" \
        '["held_up",[18],35]' ;;
    recover) expect_equal "$(recorded t) $(find t -name '*.live' | wc -l)" "$calls 0" ;;
    esac
done
