#!/usr/bin/env bash
# sst-dumpi's traces, and one with every classic call, in every format.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_command babeltrace2

every_call=$ACCEPTED/every_call-0000.bin
traces=("$CORPUS"/{p2p,coll,comm,objects,threads,conf-time-none}/*.meta "$every_call")
if with_peer shared; then
    every_call=$CORPUS/writer-api/all-0000.bin
    traces=("$CORPUS"/{p2p,coll,comm,types,rma,io,misc,marks,threads,conf-time-none}/*.meta "$CORPUS"/writer-api/*.bin)
fi
for TRACE in "${traces[@]}"; do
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

TRACE=$every_call export_as ctf && read_ctf
expect_match "$(grep -m 1 MPI_Comm_spawn_multiple ctf.txt)" 'array_of_argv_lengths = \[ \[0\] = [1-9].*array_of_argv = \[ \[0\] = "'
