#!/usr/bin/env bash
# dumpistats where sst-dumpi's is wrong or fails.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expect_table NAME ROWS OPTION...: the rows are without their rank and time stamps, and have commas between them.
expect_table() {
    rm -f o-*
    dumpistats -i . -o o "${@:3}"
    expect_equal "$(awk '!/^#/ { $1 = $3 = $4 = ""; $0 = $0; $1 = $1; print }' "o-$1.tbl" | paste -sd ,)" "$2" "dumpistats ${*:3}"
}

timed_run faults \
    "name 9 ANNOTATION:%20go; name 10 ANNOTATION:%20halt; Function_enter fn=9 @1000000-1000000; \
     Send count=16 dest=1 @1000000-4000000; Function_enter fn=10 @5000000-5000000; Function_enter fn=9 @6000000-6000000; \
     Exscan count=4 op=3; Function_enter fn=10 @6500000-6500000; Function_enter fn=9 @7000000-7000000; \
     Isend_c count=17 dest=1 request=2 @9000000-9000000" \
    "Recv count=32 source=0 status=0/0/16 @0-4000000; Exscan count=4 op=3"
expect_table bin0-0 "1 9.000000000 1 0 5 37 0 0 33,1 4.000000000 1 0 0 0 36 0 0" \
    -c mpi_exscan -c mpi_scan -c function_enter -s all -r all -x sends
expect_table bin0-0 "1 5.500000000 6" -b '0:01 to end-2.5' -c all
expect_table bin0-2 "1 2.000000000 3" -b 'MPI_Init -> finalize % 3.5' -c all
expect_table bin0-1 "1 4.000000000 2" -m '/go/halt/' -c all
expect_table bin0-3 "3 2.000000000 3" -m '!GO!HALT!i' -c all
expect_table bin1-0 "3 6.500000000 37" -b all -g '/go/halt/' -s mpi

dumpistats -i . -o o -t mpi -l all
expect_equal "$(awk '!/^#/ { print $8, $9 }' o-bin0-0.tbl | paste -sd ,)" "3.000000000 6.000000000,4.000000000 0.000000000"
# column_of TEXT: its values.
column_of() {
    awk -v text="$1" 'index($0, text) { column = $3 } !/^#/ { print $column }' o-bin0-0.tbl | xargs
}
expect_equal "$(column_of "sends from 9 up to 16 ") $(column_of "sends from 17 up") $(column_of "recvs from 17 up")" "1 0 1 0 0 1"

expect_failure 1 "Usage: dumpistats" dumpistats -h
expect_failure 2 "invalid option" dumpistats -Z
expect_failure 2 "--bin takes a range" dumpistats -b 'init to' -i . -o o
expect_failure 2 "--bin takes a range" dumpistats -b 'all by 0' -i . -o o
expect_failure 2 "take /START/STOP/" dumpistats -m /go -i . -o o
expect_failure 2 "'(' is no regular expression" dumpistats -c '(' -i . -o o
expect_failure 3 "name the run with -i" dumpistats -o o
expect_failure 4 "absent.meta" dumpistats -i absent.meta -o o
expect_failure 10 "absent/o-bin0-0.tbl: No such file" dumpistats -i . -o absent/o

# Each call reads 10 at its entry and 25 at its exit.
make_trace counters 1 "rank 0 counter=Z counter=A" Init "Barrier comm=2 @repeat=2" Finalize "end finalize"
expect_table bin0-0 "1 0.000003100 0 0 30 -30" -p mpi_barrier
