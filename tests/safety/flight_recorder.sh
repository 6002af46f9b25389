#!/usr/bin/env bash
# The flight recorder keeps the end of a run, in a trace that can be understood by itself.
source "$(dirname "$0")/safety.sh"

export DUMPI_FLIGHT_RECORDER=1

# first_edge [OPTION...]
first_edge() {
    dumpi matrix --format json "$@" . 2>/dev/null | jq --compact-output '.edges[0] | [.to, .messages, .bytes]'
}

# expect_last_mebibyte LAST_CALL
expect_last_mebibyte() {
    local rank file
    expect_sound .
    for file in *.bin; do
        expect_between "$(stat --format %s "$file")" 800000 1150000 "bytes in $file"
    done
    for rank in 0 1; do
        dumpi dump --format jsonl --ranks $rank . >../calls 2>/dev/null
        expect_equal "$(tail -n 1 ../calls | jq --raw-output .call)" "$1"
        expect_lacks "$(head -n 1 ../calls)" MPI_Init
    done
    expect_contains "$(dumpi info . 2>&1)" "flight recorder"
    expect_match "$(dumpi2ascii -F ./*-0000.bin)" "MPI_Sendrecv called 500 times" "the footer"
    # The datatype's size and the communicator's members are known, though their constructors are gone.
    local sends=$(($(count_calls . --calls MPI_Sendrecv --ranks 0 2>/dev/null)))
    expect_between $sends 100 200 "rounds kept"
    expect_equal "$(first_edge --from 0)" "[1,$((sends + 1)),$((sends * 28 + 4))]" "traffic in the calls that were kept"
    expect_equal "$(first_edge)" "[1,501,$((500 * 28 + 4))]" "traffic of the whole run"
    dumpi check --strict . >/dev/null
}

enter_directory finished
said=$(dumpi_run -- "$TEST_MPIEXEC" -n 2 safety_long_haul 500 2>&1)
expect_last_mebibyte MPI_Finalize
expect_contains "$said" "traced 2 ranks, 251,020 calls" # 2 * 10 + 500 * (201 + 301)
expect_contains "${said//,/}" "the flight recorder has kept the last $(count_calls . 2>/dev/null) calls"

enter_directory killed
exits "$NONZERO" run_traced 2 safety_long_haul 500 kill &>/dev/null
expect_between "$(cat ./*-0000.{bin,live} | wc -c)" 1000000 1500000 "bytes on disk while it ran"
eventually dumpi recover . &>/dev/null
expect_last_mebibyte MPI_Wait
