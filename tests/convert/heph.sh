#!/usr/bin/env bash
# The export to Heph.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

sample_run
export_as heph
list_export heph heph | cut -d ' ' -f 2- | sed -E 's/ call.cpu_start_ns=[0-9]+ call.cpu_end_ns=[0-9]+ call.counters=\[10,25\]//' >all.txt
expect_equal "$(head -n 1 all.txt)" "epoch 1700000000000000000"
expect_equal "$(awk 'NR > 1 && $2 != next_of[$1]++' all.txt)" "" "gaps in the counters"
cut -d ' ' -f 1,3- all.txt >events.txt
expect_equal "$(lines ' (MPI|Function)_' events.txt)" 27 "calls and marks"
expect_lines events.txt <<'END'
0 0 100000001000 100000001000 dumpi_keyval name=note value=say \"hi\"\\\xff
0 0 100000001000 100000001100 MPI_Init argc=2 argv=[app,-n]
0 0 100000009000 100000009100 MPI_Gatherv commrank=0 commsize=2 sendcount=1 sendtype=9 recvcounts=[1,2] displs=[0,1] recvtype=9 root=0 comm=2
0 3 100000010000 100000010100 MPI_Send count=2 datatype=9 dest=1 tag=8 comm=2
0 0 100000011200 100000011300 MPI_Barrier comm=3 call.depth=2
1 0 100000004000 100000004500 MPI_Recv count=16 datatype=9 source=1 tag=5 comm=4 status.source=1 status.tag=5 status.bytes=40
1 0 100000011000 100000011100 MPI_Send count=1 datatype=9 dest=77 tag=0 comm=2 call.error=6 call.error_code=6
END
expect_contains "$(<events.txt)" "array_of_statuses.bytes=[12,0] array_of_statuses.cancelled=[0,1]"

export_as heph --restricted
list_export heph heph >short.txt
expect_equal "$(awk '$1 > 128 || /=\[/' short.txt)" "" "long packets and arrays"
expect_equal "$(wc -l <short.txt)" $((1 + 2 + 27))
expect_contains "$(<short.txt)" "100000004100 MPI_Send count=10 datatype=9 dest=0 tag=5"
convert_heph 29
expect_failure 2 "--restricted is for --to heph" dumpi convert --to ctf --restricted t -o x

make_trace flight 1 "rank 0 keep=20000" "Barrier comm=2 @repeat=5000" "end finalize"
TRACE=. export_as heph
expect_equal "$(list_export heph heph | awk 'NR > 2 && $3 > last + 1 { print $3 - last - 1 } { last = $3 }')" \
    $((5000 - $(count_calls .))) "the gap in the counter"

# Lists and texts that are too long go on in further attributes and strings.
enter_directory long
long_arguments t-0000.bin
TRACE=. export_as heph
list_export heph heph >all.txt
expect_contains "$(grep -o '.\{12\} array_of_requests=.\{12\}' all.txt)" "65533,65534] array_of_requests=[65535,65536"
expect_equal "$(grep -o ',69999\] call.mask=67$' all.txt | wc -l)" 1
expect_equal "$(grep -o 'xff' all.txt | wc -l) $(grep -o 'xff\\,' all.txt | wc -l)" "40000 2"
