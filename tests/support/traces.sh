# shellcheck shell=bash
# Questions about a trace, in jq over `dumpi dump --format jsonl`. Strings print bare, the rest compact.

# query_calls TRACE FILTER [DUMP_OPTION...]: applies FILTER to each call.
query_calls() {
    dumpi dump --format jsonl "${@:3}" "$1" | jq --raw-output --compact-output "$2"
}

# query_trace TRACE FILTER [DUMP_OPTION...]: applies FILTER to the array of all calls.
query_trace() {
    dumpi dump --format jsonl "${@:3}" "$1" | jq --raw-output --compact-output --slurp "$2"
}

# count_calls TRACE [DUMP_OPTION...]: as in  count_calls . --calls MPI_Send --ranks 0
count_calls() {
    dumpi dump --format jsonl "${@:2}" "$1" | wc -l
}

# call_names TRACE RANK: that rank's calls in order, on one line.
call_names() {
    query_trace "$1" 'map(.call) | join(" ")' --ranks "$2"
}

# Traces that sst-dumpi recorded, a folder a run, each beside the text of its dumpi2ascii -a: the few of this
# project, or in the run with ../shared the many there. ACCEPTED has dumpi's traces that it read, likewise.
# shellcheck disable=SC2034 # for the tests
{
    CORPUS=$TEST_SOURCE_DIR/tests/classic/sst/recorded CORPUS_FILES=16 CORPUS_RUNS=8
    ! with_peer shared || CORPUS=$TEST_PEER_DIR/dumpi/corpus CORPUS_FILES=73 CORPUS_RUNS=21
    ACCEPTED=$TEST_SOURCE_DIR/tests/classic/sst/accepted
}
