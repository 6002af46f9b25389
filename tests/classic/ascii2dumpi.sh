#!/usr/bin/env bash
# Text to trace to text is identical, and faulty text gets a clear error.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expect_round_trip TEXT [FLAG]
expect_round_trip() {
    ascii2dumpi -o again-0000.bin "$1"
    dumpi2ascii "${2:--a}" again-0000.bin >again.txt
    expect_same_files again.txt "$1"
}

# Newer calls, with every shape of argument present, empty and absent, and awkward strings.
make_trace newer 1 "rank 0 counter=A=1 counter=B" "keyval a b=c" "keyval d %20" "name 5 two%0alines" "define datatype 130 - 24" \
    "skipped Iprobe 7" "Init argc=2 argv=a%22%2c%20%22b,%0a" "Function_enter fn=5" "Function_exit fn=6" \
    "Iallreduce sendbuf=1 count=5000000000 datatype=31 op=15 comm=2 request=2" "Allreduce sendbuf=1 count=1 datatype=31 op=3 comm=2" \
    "Igatherv commrank=1 commsize=2 sendcount=1 sendtype=9 root=0 comm=4 request=3" \
    "Dist_graph_create_adjacent comm_old=2 indegree=2 sources=1,-2 outdegree=0 reorder=0 comm_dist_graph=4" \
    "Ialltoallw commsize=2 recvtypes=9,130 comm=2" "Mprobe source=-1 tag=-1 comm=2 message=2 status=1/2/5000000000" \
    "Info_get_string info=4 key=%22%0aint%20x=%22 flag=0" "Comm_set_name comm=2 comm_name=%ff%22%0a%22" \
    "File_open comm=2 filename=(null) amode=8 info=0 fh=1" "Send count=1 datatype=31 dest=-2 tag=0 comm=2 @depth=2" \
    "Group_range_incl group=3 n=2 ranges=0,1,2,3,4,5 newgroup=4 @depth=1" "Barrier comm=2 @thread=3" \
    "Finalize" "Send count=1 datatype=9 dest=0 tag=0 comm=2" "Barrier comm=2" \
    "Recv count=1 datatype=9 source=0 tag=1 comm=2 @unfinished" "end killed"
dumpi2ascii -S t-0000.bin >calls.txt
expect_round_trip calls.txt -S
dumpi2ascii -a t-0000.bin >all.txt
expect_round_trip all.txt
expect_equal "$(dumpi dump --format jsonl again-0000.bin | jq -c 'select(.call == "MPI_Iallreduce") | .args')" \
    '{"sendbuf":"MPI_IN_PLACE","count":5000000000,"datatype":"MPI_INT64_T","op":"MPI_NO_OP","comm":"MPI_COMM_WORLD","request":2}'
ascii2dumpi -o piped < <(cat all.txt)
expect_same_files piped again-0000.bin

# Blanks at the ends of lines change nothing, except in a text of several lines or without quotes.
printf '%s\n' "rank 0 host=n counter=C" "name 7 solve" "Init argc=1 argv=a,b" "Function_enter fn=7" "Comm_set_name comm=2 comm_name=x" \
    "Group_range_incl group=3 n=2 ranges=0,4,2,5,7,1 newgroup=4" "Recv count=1 datatype=9 source=0 tag=1 comm=2 status=0/1/4" \
    "end finalize" | scripted_trace padded 1
dumpi2ascii -a padded-0000.bin >neat.txt
sed 's/$/ \t /' neat.txt | ascii2dumpi -o trimmed-0000.bin
expect_same_files <(dumpi2ascii -a trimmed-0000.bin) neat.txt

# barrier START END [FIELD]
barrier() {
    printf '%s\n' "MPI_Barrier entering at walltime $1, cputime 0 seconds in thread 0." "${3:-MPI_Comm comm=2}" \
        "MPI_Barrier returning at walltime $2, cputime 0 seconds in thread 0."
}

enter_directory written_by_hand
barrier 1800000000.5 1800000000.75 | sed 's/$/\r/' >one.txt
{ echo "# a note" && echo && barrier 1800100000.25 1800100001 "MPI_Comm comm=70000"; } >two.txt
expect_failure 0 "two.txt:1: skipped '# a note'" ascii2dumpi -o t-0000.bin one.txt two.txt
expect_equal "$(dumpi dump --format jsonl t-0000.bin | grep -oP '"(start_ns":|comm":"local:)\K\d+' | xargs)" \
    "1800000000500000000 1800100000250000000 70000"
ascii2dumpi --out t-0000.bin one.txt
expect_contains "$(dumpi2ascii -F t-0000.bin)" "MPI_ALL_FUNCTIONS called 1 times and ignored 0 times"
expect_contains "$(dumpi info t-0000.bin)" "sst-dumpi 13"
cp t-0000.bin before

# refuses MESSAGE < TEXT
refuses() {
    cat >bad.txt
    expect_failure 3 "bad.txt:$1" ascii2dumpi -o t-0000.bin bad.txt
}
barrier 1 2 "int root=0" | refuses "2: expected the field 'MPI_Comm comm' of MPI_Barrier, found 'int root=0'"
barrier 1 2 "MPI_Comm comm=x" | refuses "2: expected a number, found 'x'"
barrier 1 2 "MPI_Comm comm=99999999999999999999" | refuses "2: a number needs more than 64 bits"
barrier 1 9999999999 | refuses "3: 9999999999 is not between"
barrier 1 2 | sed 3d | refuses "3: expected 'MPI_Barrier returning at walltime ...', found the end of the text"
barrier 1 2 | sed s/Barrier/Fence/ | refuses "1: expected the name of an MPI function"
printf 'Total keyvals: 2\na=b\n' | refuses "3: expected a keyval"
expect_failure 3 "missing: No such file" ascii2dumpi -o t-0000.bin missing
expect_failure 3 "Is a directory" ascii2dumpi -o t-0000.bin /
expect_failure 3 "t-0000.bin is not made" ascii2dumpi -o t-0000.bin /dev/null
expect_failure 1 "belongs to the input" ascii2dumpi -o one.txt one.txt
expect_failure 1 "belongs to the input" ascii2dumpi -o one.txt two.txt one.txt
# shellcheck disable=SC2094
expect_failure 1 "belongs to the input" ascii2dumpi -o one.txt <one.txt
expect_failure 2 "name the output" ascii2dumpi one.txt
expect_failure 1 "Usage: ascii2dumpi" ascii2dumpi -h
expect_same_files t-0000.bin before
expect_equal "$(files_here)" "bad.txt before one.txt t-0000.bin two.txt"

for text in "$CORPUS"/*/*.txt "$ACCEPTED"/*.txt; do
    [[ -e ${text%.txt}.bin ]] || continue
    expect_round_trip "$text"
    if with_peer sst; then
        expect_same_files <("$TEST_PEER_DIR/bin/dumpi2ascii" -a again-0000.bin 2>/dev/null) "$text"
    fi
done
