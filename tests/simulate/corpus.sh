#!/usr/bin/env bash
# Every run of sst-dumpi's in the corpus flattens to one that the checker accepts.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

runs=("$CORPUS"/*/*.meta)
expect_between "${#runs[@]}" "$CORPUS_RUNS" 1000 "runs in the corpus"
for run in "${runs[@]}"; do
    for collectives in expand keep; do
        capture dumpi flatten --force --collectives $collectives "$run" -o f/f
        expect_equal "$status" 0 "status for $run, which said '$errors'"
        verdict=$(rendezvous f)
        expect_contains "${output//,/}" " $(found total 2) bytes" "$run"
        case $run in
        */coll/* | */ring/* | */p2p/* | */types/* | */objects/*) expect_lacks "$errors" "left out" "$run" ;;
        esac
    done
done
