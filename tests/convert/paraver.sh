#!/usr/bin/env bash
# The export to Paraver.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

sample_run
export_as paraver
expect_contains "$errors" "dumpi: wrote 2 ranks to paraver.prv; open it with wxparaver"
expect_equal "$(check_paraver)" "26 3 60"
expect_lines paraver.prv <<'END'
#Paraver (14/11/2023 at 22:15):5000010101_ns:2(2,1):1:2(2:1,1:2),2
c:1:2:2:2:1
1:1:1:1:1:3000:3100:4
2:1:1:1:1:3000:50000001:1
2:1:1:1:1:3100:50000001:0
1:1:1:1:1:3100:4000:1
3:1:1:1:1:4000:4000:3:1:2:1:2000:6100:12:6
3:2:1:1:2:9000:9000:3:1:2:1:9000:9700:8:8
2:1:1:1:1:8000:50100002:12
2:1:1:1:1:100:42000000:15
1:1:1:1:1:10400:10600:15
END
expect_lines paraver.pcf <<'END'
4 Blocking Send
1 MPI_Send
1 solve "x"
0 42000000 CYCLES
END
expect_equal "$(tail -n 4 paraver.row | paste -sd ,)" "LEVEL THREAD SIZE 3,rank 0 thread 0,rank 0 thread 3,rank 1 thread 0"

export_as paraver --ranks 1
expect_equal "$(check_paraver) $(head -n 1 paraver.prv | cut -d : -f 4-)" "13 0 0 1(1):1:1(1:1),2"
export_as paraver --from 5us --to 9500ns
expect_equal "$(check_paraver)" "10 1 8"

# Dimemas goes by the numbers that Extrae gives the calls.
make_trace numbers 1 "rank 0" Init_thread "Bcast count=1 datatype=9 root=0 comm=2" "Test request=2 flag=0" "Wait request=1" \
    "Send_c count=1 datatype=9 dest=-2 tag=0 comm=2" "Win_free win=1" "File_close fh=1" Finalize "end finalize"
TRACE=. export_as paraver
expect_equal "$(awk -F : '$1 == 2 && $8 { print $7 "=" $8 }' paraver.prv | sort | xargs)" \
    "50000001=1 50000001=5 50000002=7 50000003=31 50000003=32 50000003=39 50000004=64 50000005=142 50100001=4 50100003=1 50100004=1"

# messages: as SENDER>RECEIVER:BYTES:TAG, in the order of sending.
messages() {
    awk -F : '$1 == 3 { print $4 - 1 ">" $10 - 1 ":" $14 ":" $15 }' paraver.prv | xargs
}

# Tags overtake each other, a receive is posted long before its send, and receives complete out of order. After a
# wildcard with no status, the routes that it fits are unknown.
send="Send datatype=9 dest=1 comm=2" post="Irecv count=9 datatype=9 source=0 comm=2"
make_trace tangled 2 "rank 0" "define datatype 9 - 4" "$send tag=1 count=1" "$send tag=2 count=2" "$send tag=1 count=3" \
    "$send tag=9 count=4" "$send tag=1 count=5" "$send tag=1 count=6" "$send tag=2 count=7" "end finalize" \
    "rank 1" "define datatype 9 - 4" "$post tag=9 request=2" "$post tag=2 request=3" "$post tag=1 request=4" \
    "$post tag=1 request=5" "Wait request=5" "Wait request=3" "Wait request=4" "Wait request=2" \
    "Recv count=9 datatype=9 source=-1 tag=1 comm=2" "$post tag=1 request=2" "$post tag=2 request=3" \
    "Waitall count=2 array_of_requests=2,3" "end finalize"
TRACE=. export_as paraver
expect_equal "$(messages)" "0>1:4:1 0>1:8:2 0>1:12:1 0>1:16:9 0>1:28:2"
expect_equal "$(awk -F : '$1 == 3 { print $13 }' paraver.prv | xargs)" "6100 5100 4100 7100 11100" "arrivals"

# A message is found behind any number that are never received.
make_trace ahead 2 "rank 0" "define datatype 9 - 4" "$send tag=1 count=1 @repeat=66000" "$send tag=2 count=2" "end finalize" \
    "rank 1" "Recv count=9 datatype=9 source=0 tag=2 comm=2" "end finalize"
TRACE=. export_as paraver
expect_equal "$(messages)" "0>1:8:2"
