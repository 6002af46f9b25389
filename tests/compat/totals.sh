#!/usr/bin/env bash
# As traces.sh, for stored totals: profiles of program.c, finished and killed, and polls.c with a fold still open.
source "$(dirname "$0")/../support/test.sh"

# answer COMMAND TRACE FILTER [OPTION...]
answer() {
    dumpi "$1" --format json "${@:4}" "$2" 2>/dev/null | jq --compact-output "$3"
}

# expect_profile LAST TRACE: each rank makes 18 calls, sends 12 bytes, reduces 12, and has one send refused.
expect_profile() {
    expect_equal "$(answer stats "$2" "[(.total | .count, .bytes_sent, .bytes_received), (.calls.MPI_Send | .count, .failed),
        .calls.$1.count]")" "[36,48,48,4,2,2]" "stats of $2"
    expect_equal "$(answer matrix "$2" '.edges | map([.from, .to, .messages, .bytes])' --traffic all)" \
        "[[0,1,2,24],[1,0,2,24]]" "matrix of $2"
}

# expect_fold TRACE: with exact times the tracer reads the clock twice within a call, and MPI_Wtime once more.
expect_fold() {
    expect_equal "$(answer stats "$1" '.calls | [.MPI_Iprobe, .MPI_Wtime | .count, .time_ns, .cpu_ns]')" \
        "[101000,$((101000 * 80)),$((101000 * 40)),500,$((500 * 120)),$((500 * 60))]" "stats of $1"
    expect_equal "$(query_calls "$1" '[.call, .folded]' 2>/dev/null | tail -n 4 | xargs)" \
        "[MPI_Iprobe,497] [MPI_Wtime,498] [MPI_Iprobe,null] [MPI_Wtime,null]" "the end of $1"
}

# also_recovered COMMAND... TRACE
also_recovered() {
    "$@"
    rm -rf recovered && cp -r "${@: -1}" recovered && chmod -R u+w recovered
    dumpi recover recovered >/dev/null
    "${@:1:$#-1}" recovered
}

for profile in "$TEST_DIR"/v*/profile; do
    expect_profile MPI_Finalize "$profile"
    [[ $(uname -m) == x86_64 ]] || { leave_out "the stored .live files are from x86-64" && continue; }
    also_recovered expect_profile MPI_Recv "${profile%/*}/killed_profile"
    # It is packed, since the first 100,000 polls would take megabytes.
    ! have_feature zstd || also_recovered expect_fold "${profile%/*}/killed_fold"
done
