#!/usr/bin/env bash
# sst-dumpi's traces, which have every classic call, in every format.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

corpus=$TEST_SOURCE_DIR/../shared/formats/dumpi/corpus
[[ -d $corpus ]] || skip "there is no corpus at $corpus"
need_command babeltrace2

for TRACE in "$corpus"/{p2p,coll,comm,types,rma,io,misc,marks,threads,conf-time-none}/*.meta "$corpus"/writer-api/*.bin; do
    echo "$TRACE"
    calls=$(($(count_calls "$TRACE") - $(count_calls "$TRACE" --calls 'Function_*')))
    export_as ctf && read_ctf
    expect_equal "$(lines '^[^ ]* MPIO?_' ctf.txt)" "$calls" "CTF's calls"
    export_as heph
    expect_equal "$(list_export heph heph | awk '$7 ~ /^MPIO?_/' | wc -l)" "$calls" "Heph's calls"
    export_as chrome
    expect_equal "$(jq '[.traceEvents[] | select(.ph == "X" and .cat == "mpi")] | length' chrome)" $calls
    export_as paraver
    expect_match "$(check_paraver)" '^[0-9 ]+$'
    export_as ovni
    emulate "$(find ovni -name stream.obs | wc -l)"
    ! have_otf2 || { export_as otf2 && read_otf2; }
done

TRACE=$corpus/writer-api/all-0000.bin export_as ctf && read_ctf
expect_match "$(grep -m 1 MPI_Comm_spawn_multiple ctf.txt)" 'array_of_argv_lengths = \[ \[0\] = [1-9].*array_of_argv = \[ \[0\] = "'
