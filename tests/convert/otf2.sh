#!/usr/bin/env bash
# The export to OTF2, and dumpi2otf2.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature otf2
need_command otf2-print

sample_run
export_as otf2 && read_otf2
expect_lines otf2.txt <<'END'
CLOCK_PROPERTIES Ticks per Seconds: 1000000000, Global Offset: 0, Length: 5000010101, Date: 2023-11-14 22:15:00.000001000 +0000
LOCATION_GROUP 1 Name: "MPI Rank 1", Type: PROCESS, Parent: "node::b", Creator: UNDEFINED
LOCATION 12884901888 Name: "Thread 3", Type: CPU_THREAD, # Events: 5, Group: "MPI Rank 0"
GROUP 3 Name: "", Type: COMM_GROUP, Paradigm: "MPI", Flags: NONE, 2 Members: 1, 0
COMM_CREATE 1 1100 Communicator: "reversed"
MPI_SEND 0 3000 Receiver: 0, Communicator: "reversed", Tag: 5, Length: 40
MPI_RECV 1 3500 Sender: 1, Communicator: "reversed", Tag: 5, Length: 40
MPI_ISEND 0 4000 Receiver: 1, Communicator: "MPI_COMM_WORLD", Tag: 6, Length: 12, Request: 3
MPI_IRECV 1 6100 Sender: 0, Communicator: "MPI_COMM_WORLD", Tag: 6, Length: 12, Request: 2
MPI_REQUEST_CANCELLED 1 6100 Request: 4
MPI_COLLECTIVE_END 0 8100 Operation: GATHERV, Communicator: "MPI_COMM_WORLD", Root: 0, Sent: 4, Received: 12
MPI_SEND 12884901888 9000 Receiver: 1, Communicator: "MPI_COMM_WORLD", Tag: 8, Length: 8
LEAVE 0 7000 Region: "solve "x""
LEAVE 1 5000010100 Region: "MPI_Finalize"
METRIC 0 0 Metric: 0, 1 Value: ("CYCLES"; UINT64; 10)
METRIC 0 100 Metric: 0, 1 Value: ("CYCLES"; UINT64; 25)
END
expect_equal "$(lines '^ENTER ' otf2.txt) $(lines '^MPI_I?SEND ' otf2.txt) $(lines '^MPI_I?RECV ' otf2.txt)" "26 3 3"
expect_equal "$(awk '/^(ENTER|LEAVE) 0 10... / { print $1, $3 }' otf2.txt | xargs)" \
    "ENTER 10000 ENTER 10100 ENTER 10200 LEAVE 10300 LEAVE 10400 LEAVE 10600" "nested calls"

# The MPI_Isend is before these times, so its receive has no record either. The region reaches into them.
export_as otf2 --from 5us --to 9500ns && read_otf2
expect_equal "$(awk '/^MPI_I?(SEND|RECV)/ { print $1, $3 }' otf2.txt | xargs)" "MPI_SEND 9000 MPI_RECV 9700"
expect_equal "$(awk '/^ENTER 0 / { print $3 }' otf2.txt | xargs)" "2000 5000 6000 8000"
export_as otf2 --ranks 1 && read_otf2
expect_equal "$(lines '^ENTER 0 ' otf2.txt) $(lines '^ENTER 1 ' otf2.txt) $(lines '^MPI_I?RECV ' otf2.txt)" "0 13 3"

# Of one rank's file alone, the other members of a communicator are unknown.
TRACE=t/t-0000.bin export_as otf2
expect_contains "$errors" "operations shown only as calls"
read_otf2

make_trace classic 1 "rank 0" "Barrier comm=2 @repeat=10000" "end finalize"
quietly dumpi2otf2 -i t
read_otf2 t-otf2
expect_equal "$(lines '^ENTER ' otf2.txt)" 10000
expect_failure 1 "exists; --force replaces it" dumpi2otf2 -i t
expect_failure 0 "wrote part/traces.otf2" dumpi2otf2 -p -v -t 25 -i t -o part
read_otf2 part
expect_equal "$(lines '^ENTER ' otf2.txt)" 2500 "a quarter of the calls"
expect_failure 2 "name one run with -i" dumpi2otf2
expect_failure 2 "from 0 to 100, not '101'" dumpi2otf2 -i t -t 101
expect_failure 1 "nowhere.meta" dumpi2otf2 -i nowhere.meta
expect_contains "$(dumpi2otf2 -h)" "-t N"
