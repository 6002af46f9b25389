#!/usr/bin/env bash
# Every run of sst-dumpi's in the corpus flattens to one that the checker accepts.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

corpus=$TEST_SOURCE_DIR/../shared/formats/dumpi/corpus
[[ -d $corpus ]] || skip "there is no corpus at $corpus"

runs=("$corpus"/*/*.meta)
expect_between "${#runs[@]}" 15 1000 "runs in the corpus"
for run in "${runs[@]}"; do
    for collectives in expand keep; do
        capture dumpi flatten --force --collectives $collectives "$run" -o f/f
        expect_equal "$status" 0 "status for $run, which said '$errors'"
        verdict=$(rendezvous f)
        expect_contains "${output//,/}" " $(found total 2) bytes" "$run"
        case $run in
        */coll/* | */ring/* | */p2p/* | */types/*) expect_lacks "$errors" "left out" "$run" ;;
        esac
    done
done
