#!/usr/bin/env bash
# The analyses on sst-dumpi's traces, and dumpistats against that tool's tables.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

for meta in "$CORPUS"/*/*.meta; do
    expect_sums_of_dump "$meta"
    {
        dumpi stats --format json "$meta"
        dumpi matrix --format json "$meta"
        dumpi waits --format json "$meta"
    } >answers
    expect_equal "$(jq -c --slurp '. as [$stats, $matrix, $waits] | {
        bytes: ($matrix.total.bytes == ([$stats.sizes[].bytes] | add // 0)),
        waited: all($waits.by_rank[]; .waited_ns <= .mpi_ns),
        charged: (([$waits.by_rank[].waited_ns] | add) == $waits.total.wait_ns),
        path: ((($waits.critical_path | .compute_ns + .mpi_ns) // 0) <= ($waits.total.run_ns // 0) * 1.02),
        warned: all(.[]; any(.caveats[]; .id == "sst-dumpi"))} | with_entries(select(.value | not))' answers)" "{}" "$meta"
    dumpistats -i "$meta" -o any -s all -r all -x all -l all 2>/dev/null
done
edges="0,1,3,48,host 1,2,3,96,host 2,0,3,144,host"
! with_peer shared || edges="0,1,3,112,host 1,2,3,224,host 2,3,3,336,host 3,0,3,448,host"
expect_equal "$(dumpi matrix --format csv "$CORPUS/ring" 2>/dev/null | xargs)" "from,to,messages,bytes,reach $edges"
expect_equal "$(dumpi stats --format json "$CORPUS/conf-time-none" | jq -c '[.calls[].time_ns] | unique')" "[null]"
expect_contains "$(dumpi waits "$CORPUS/conf-time-none")" "the trace has no wall times, so it cannot tell"

dumpistats -i "$CORPUS"/ring/*.meta -o default
dumpistats -i "$CORPUS"/ring/*.meta -o bytes -b mpi -c sends -s all -r all -x sends
dumpistats -i "$CORPUS"/coll/*.meta -o coll -c coll -c 'mpi_all.*' -s coll -r coll
for table in {default,bytes,coll}-bin0-0.tbl; do
    expect_same_files "$table" "$CORPUS/tools/$table"
done

# Only ../shared has the other tables.
with_peer shared || exit 0
dumpistats -i "$CORPUS"/ring/*.meta -o sliced -b 'init to finalize by 0.05' -c mpi
for table in sliced-bin0-{0,1}.tbl; do
    expect_same_files "$table" "$CORPUS/tools/$table"
done

# Here the rows of sst-dumpi have its faults.
dumpistats -i "$CORPUS"/ring/*.meta -o lump -l sends
dumpistats -i "$CORPUS"/marks/*.meta -o mark -m '/begin step/end step/' -c all -s sends
dumpistats -i "$CORPUS"/marks/*.meta -o gather -g '/begin step/end step/' -c all -s sends
for table in {lump,gather}-bin0-0.tbl mark-bin0-{1,2}.tbl; do
    expect_equal "$(grep '^#' "$table"; grep -v '^#' "$table" | cut -c -86)" \
        "$(grep '^#' "$CORPUS/tools/$table"; grep -v '^#' "$CORPUS/tools/$table" | cut -c -86)" "$table"
done
expect_equal "$(tail -n 1 gather-bin0-0.tbl | xargs)" "1 2 1251.414208918 1251.421576016 0.007317604 8 96"
