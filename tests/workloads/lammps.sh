#!/usr/bin/env bash
source "$(dirname "$0")/workload.sh"

need_command lmp
need_same_mpi "$(type -P lmp)"
[[ -e $LAMMPS_MELT ]] || skip "the LAMMPS examples are not installed"

results() {
    "$1" $RANKS lmp -in "$LAMMPS_MELT" -log none | sed -n '/^ *Step/,/^Loop time/{/^Loop/!p}'
}

expect_usual_results
expect_match "$(tail -n 1 results.txt)" '^ *250 +1\.66' "the last step's temperature"
expect_every_call
expect_true_paths
expect_all_matched
# Other releases of LAMMPS make other calls.
if [[ $(run_untraced 1 lmp -h) == *"Simulator - 29 Sep 2021 - Update 2"* ]]; then
    expect_equal "$(count_calls .)" 33597 "calls"
    bytes=120264288
else
    leave_out "the counts of this release of LAMMPS are unknown"
fi
expect_simulation "${bytes:-}"

expect_sst_reads_all_but
if with_peer sst; then
    for file in *.bin; do
        "$TEST_PEER_DIR/bin/dumpi2ascii" "$file" >theirs.txt
        dumpi2ascii "$file" >ours.txt
        expect_same_files ours.txt theirs.txt
    done
fi
