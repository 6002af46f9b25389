#!/usr/bin/env bash
# The reader on sst-dumpi's traces; see test_corpus.c.
source "$(dirname "$0")/../support/test.sh"

runs=("$CORPUS"/*/*-*.meta) calls=0
for trace in "$CORPUS"/*/*.bin; do
    calls=$((calls + $(matching -ac ' entering at walltime ' "${trace%.bin}.txt")))
done
# Only ../shared has runs under two MPIs.
unit_corpus "$CORPUS" "$CORPUS_FILES" $calls ${#runs[@]} "$(with_peer shared && echo both || echo one)"
