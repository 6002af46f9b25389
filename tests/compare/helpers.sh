# shellcheck shell=bash
# What the tests of `dumpi compare` share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# shellcheck disable=SC2034 # the tests use them
{
    SIZE="Comm_size comm=2 size=1"
    SUM="Allreduce count=2 datatype=9 op=3 comm=2"
    BARRIER="Barrier comm=2"
}

# at PATH COMPUTING TIME CALL...: a line for scripted_trace, with times in milliseconds.
at() {
    echo "${*:4} @in=main/$1 @work=$(($2 * 1000000)) @ns=$(($3 * 1000000))"
}

# write_run NAME RANKS FUNCTION [ARGUMENT...]: writes a run to ./NAME. FUNCTION prints the calls of `rank` between
# MPI_Init and MPI_Finalize, and may set `last_ms` to the computing before the latter.
write_run() {
    trace_with_paths "$1" "$2" "$(script_of "${@:2}" | awk -f "$TEST_DIR/gaps.awk")"
    cd "$TEST_SCRATCH" || return
}

script_of() {
    local rank last_ms
    for ((rank = 0; rank < $1; rank++)); do
        last_ms=0
        printf '%s\n' "rank $rank" "define datatype 9 - 4" "Init @in=main @work=0 @ns=1000000"
        "${@:2}"
        printf '%s\n' "Finalize @in=main+2 @work=$((last_ms * 1000000)) @ns=100" "end finalize"
    done
}

# answer FILTER ARGUMENT...: `ms` turns nanoseconds into milliseconds, and `rows` shows changes with a millisecond, a
# call or a byte as PATH:CALL:COMPUTING:MPI:COUNT:BYTES.
answer() {
    dumpi compare --format json "${@:2}" | jq --raw-output --compact-output 'def ms: . / 1000000 | round + 0;
        def rows: map([(.delta_computing_ns, .delta_mpi_ns | ms), .delta_count, .delta_bytes] as $by |
            select($by | any(. != 0)) | [(.frames[1:] | join("/")), .call[4:]] + $by | join(":")) | join(" ");'"$1"
}

# expect_changes ROWS ARGUMENT...: which also add up to the difference in run time, and go from the largest down.
expect_changes() {
    expect_equal "$(answer '(.changes | rows), (.total.delta_ns - (.changes | map(.delta_ns) | add // 0) | ms),
        (.changes | map(.delta_ns | fabs) | . == (sort | reverse))' "${@:2}")" "$1"$'\n0\ntrue' "changes of ${*:2}"
}

# expect_lead TEXT ARGUMENT...
expect_lead() {
    expect_equal "$(dumpi compare "${@:2}" | sed -n 1p)" "$1"
}

# scaled RANKS GATHERS TIME SERIAL: 400 ms of work for all ranks, gathers that take TIME in all, and work for rank 0.
scaled() {
    at relax $((400 / $1)) 0 "$SIZE"
    at collect 0 "$3" "Allgather sendcount=1 sendtype=9 recvcount=1 recvtype=9 comm=2"
    at collect 0 0 "Allgather sendcount=1 sendtype=9 recvcount=1 recvtype=9 comm=2 @repeat=$(($2 - 1))"
    at output $((rank ? 0 : $4)) $((rank ? $4 : 0)) "$BARRIER"
}

write_scaling_runs() {
    write_run n2 2 scaled 2 4 8 0
    write_run n4 4 scaled 4 14 32 0
    write_run n8 8 scaled 8 32 128 40
}
