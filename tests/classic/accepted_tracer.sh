#!/usr/bin/env bash
# What the tracer records today is, in all that sst-dumpi looks at, what its reader was seen to accept.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
# shellcheck source=samples.sh
source "$TEST_DIR/samples.sh"

# expect_run NAME RANKS: this directory has that run, and sst-dumpi finds its files by the .meta file.
expect_run() {
    local accepted=("$ACCEPTED/$1"-*.meta) meta=("$1"-*.meta) rank suffix
    local keys='^(numprocs|fileprefix|(sub)*version)='
    expect_equal "$(grep -E "$keys" "${meta[0]}")" \
        "$(grep -E "$keys" "${accepted[0]}" | sed "s/^fileprefix=.*/fileprefix=${meta[0]%.meta}/")"
    for ((rank = 0; rank < $2; rank++)); do
        suffix=-000$rank.bin
        expect_as_accepted "${meta[0]%.meta}$suffix" "${accepted[0]%.meta}$suffix"
    done
}

trace_kinds
expect_run kinds 2

enter_directory untimed
trace_untimed
expect_run untimed 1

enter_directory many_chunks
DUMPI_MEMBUF_SIZE=4096 DUMPI_CALLSITES=enable trace_kinds
expect_run kinds 2

# What it printed is all the calls that it has labels for, as our reader has them.
for trace in "$ACCEPTED"/{kinds,untimed}-*.bin; do
    expect_same_files <(dumpi2ascii -HS "$trace" | sed '/^MPI_Pcontrol entering/,/^MPI_Pcontrol returning/d') \
        <(sed '/^Total keyvals/,$d' "${trace%.bin}.txt")
done
expect_equal "$(calls_in "$ACCEPTED"/untimed-*.txt)" \
    "Init_thread Comm_rank Comm_size $(echo "Irecv Isend Waitall"{,,}) Allreduce Finalize"

need_feature zstd
enter_directory packed
DUMPI_FORMAT=packed trace_kinds
dumpi unpack . -o plain/ >/dev/null
cd plain
expect_run kinds 2
