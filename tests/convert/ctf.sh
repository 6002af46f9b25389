#!/usr/bin/env bash
# The export to CTF.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_command babeltrace2

# brief: ctf.txt without the epoch, the counters, the CPU times, and the words around enumerations and items.
brief() {
    sed -E 's/^\[17000001//; s/, counters = [^}]*cpu_end_ns = [0-9]+//; s/\( "([^"]*)" : container = (-?[0-9]+) \)/\1:\2/g
        s/\[[0-9]+\] = //g; s/ = /=/g' ctf.txt >brief.txt
}

sample_run
export_as ctf && read_ctf && brief
expect_equal "$(cd ctf && files_here)" "metadata rank-0000-thread-0 rank-0000-thread-0-depth-1 \
rank-0000-thread-0-depth-2 rank-0000-thread-3 rank-0001-thread-0"
expect_equal "$(lines '] (MPI|Function)_' brief.txt)" 27 "calls and marks"
expect_contains "$(grep -m 1 MPI_Init ctf.txt)" "counters = [ [0] = 10, [1] = 25 ], cpu_start_ns = 10, cpu_end_ns = 10"
sed -i -E 's/\{ number=[0-9]+ \}, //' brief.txt
expect_lines brief.txt <<'END'
00.000001000] MPI_Init: { rank=0, thread=0 }, { duration_ns=100 }, { argc=2, argv_length=2, argv=[ "app", "-n" ] }
00.000002000] dumpi_definition: { rank=0, thread=0 }, { kind=15, id=4, name="reversed", fields_length=7, fields=[ 900, 86, 2, 0, 1, 2, 1 ], checkpoint=0 }
00.000003000] MPI_Irecv: { rank=1, thread=0 }, { duration_ns=100 }, { count=9, datatype=MPI_INT:9, source=MPI_ANY_SOURCE:-1, tag=MPI_ANY_TAG:-1, comm=MPI_COMM_WORLD:2, request=request:2 }
00.000009000] MPI_Gatherv: { rank=1, thread=0 }, { duration_ns=100 }, { commrank=rank:1, commsize=2, sendcount=2, sendtype=MPI_INT:9, root=root:0, comm=MPI_COMM_WORLD:2 }
00.000010000] MPI_Send: { rank=0, thread=3 }, { duration_ns=100 }, { count=2, datatype=MPI_INT:9, dest=dest:1, tag=tag:8, comm=MPI_COMM_WORLD:2 }
00.000011200] MPI_Barrier: { rank=0, thread=0 }, { duration_ns=100, depth=2 }, { comm=MPI_COMM_SELF:3 }
00.000013000] MPI_Finalize: { rank=1, thread=0 }, { duration_ns=0, unfinished=1 }, { }
05.000011000] MPI_Finalize: { rank=0, thread=0 }, { duration_ns=100 }, { }
END
expect_contains "$(<brief.txt)" "array_of_statuses=[ { source=source:0, tag=tag:6, bytes=12, error=MPI_SUCCESS:0, cancelled=0 }, {"
expect_contains "$(<brief.txt)" "error=MPI_ERR_RANK:6, error_code=6"

export_as ctf --ranks 0 --from 3us --to 4us && read_ctf
expect_equal "$(grep -o ' MPI_[A-Za-z]*:' ctf.txt | xargs)" "MPI_Send: MPI_Isend:"

# A time that runs backwards keeps its true value, and a set of flags has one name.
make_trace odd 1 "rank 0" "File_open comm=3 filename=a amode=10 info=0 fh=1" "Wtime @gap=-400 @ns=-5" "end finalize"
TRACE=. export_as ctf && read_ctf
expect_contains "$(<ctf.txt)" 'amode = ( "MPI_MODE_RDWR|MPI_MODE_CREATE" : container = 10 )'
expect_contains "$(<ctf.txt)" "start_ns = 100000000600, end_ns = 100000000595"

# Packets follow each other with no gap, and the flight recorder's losses are told.
make_trace flight 1 "rank 0 keep=200000" "Barrier comm=2 @repeat=20000" "end finalize"
TRACE=. export_as ctf
capture babeltrace2 ctf
kept=$(count_calls .)
expect_equal "$(grep -c MPI_Barrier <<<"$output")" "$kept"
expect_match "$errors" "^WARNING: Tracer discarded $((20000 - kept)) events[^"$'\n'"]*$"

# An event may be longer than a usual packet.
enter_directory long
long_arguments t-0000.bin
TRACE=. export_as ctf && read_ctf
expect_equal "$(grep -aoc '\[69999\] = ( "request" : container = 69999 ) \]' ctf.txt)" 1
