#!/usr/bin/env bash
# Programs with known traffic, on two ranks.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# traced KIND MESSAGES BYTES: runs that part of exotic_traffic, and checks all exports.
traced() {
    enter_directory "$1"
    mkdir t
    (cd t && run_traced 2 exotic_traffic "$1")
    expect_exports 2 "$(count_calls t)" "$2" "$3"
}

# expect_records PATTERN COUNT [PATTERN COUNT]...: in OTF2, whose lines lose their location and time here.
expect_records() {
    have_otf2 || return 0
    cut -d ' ' -f 1,4- otf2.txt >records.txt
    while (($#)); do
        expect_equal "$(lines "^$1" records.txt)" "$2" "records like $1"
        shift 2
    done
}

traced twins 4 60
expect_records 'MPI_IRECV .*"communicator [0-9]", Tag: 1, Length: 20' 2 'MPI_RECV .*WORLD", Tag: 1, Length: 10' 2
traced repeated 4 128
expect_records '.*Operation: BCAST.*Root: 0, Sent: 30' 2
traced fence 0 0
expect_records 'RMA_PUT .*Bytes: 100' 6 'RMA_GET .*Bytes: 50' 6 RMA_OP_COMPLETE_REMOTE 12 RMA_WIN_CREATE 2 \
    RMA_WIN_DESTROY 2 RMA_COLLECTIVE_BEGIN 12 'RMA_COLLECTIVE_END Operation: BARRIER' 8
traced epochs 0 0
expect_records RMA_GROUP_SYNC 8 RMA_OP_COMPLETE_NON_BLOCKING 2
traced locks 0 0
expect_records 'RMA_ACQUIRE_LOCK .*SHARED' 2 RMA_RELEASE_LOCK 2 'RMA_ATOMIC .*Type: ACCUMULATE, Sent: 16' 2 \
    'RMA_ATOMIC .*FETCH_AND_ACCUMULATE, Sent: 8, Received: 8' 2
traced between 0 0
expect_records INTER_COMM 1 'MPI_COLLECTIVE_END Operation: BCAST.*Root: SELF, Sent: 40' 1 COMM_CREATE 4
