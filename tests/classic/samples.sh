# shellcheck shell=bash
# How dumpi makes the traces in sst/accepted, in the current directory, and how today's are compared with them.

# write_samples: the same bytes every time.
write_samples() {
    classic_every_call every_call-0000.bin
    local start=("define datatype 9 - 4" "define datatype 128 pair 16" "name 5 region" "Init argc=2 argv=app,-n")
    printf '%s\n' "rank 0 counter=CYCLES counter=MISSES" "keyval mesh fine" "skipped Iprobe 7" "${start[@]}" \
        "Function_enter fn=5" "Iallreduce count=1 datatype=9 op=3 comm=2 request=2" "Wait request=2" \
        "Send count=5000000000 datatype=128 dest=0 tag=1 comm=2 @site=64 @thread=3" "Comm_rank comm=2 rank=0 @depth=1" \
        "Send count=1 datatype=9 dest=77 tag=0 comm=2 @error=6" "Gather commrank=0 sendcount=2 sendtype=9 root=1 comm=2" \
        "Function_exit fn=5" Finalize "end finalize" | scripted_trace newer 1
    printf '%s\n' "rank 0" "${start[@]}" "Barrier comm=2" "Recv count=1 datatype=9 source=0 tag=0 comm=2 @unfinished" |
        scripted_trace killed 1
    dumpi recover killed-0000.bin >/dev/null
    rm -f killed.meta
}

# trace_kinds, trace_untimed: the same calls every time.
trace_kinds() {
    DUMPI_FILEROOT=kinds DUMPI_PCONTROL_ANNOTATIONS=enable DUMPI_PLACEMENT=disable \
        run_traced 2 classic_kinds ring p2p coll comm types io threads marks
}

trace_untimed() {
    DUMPI_FILEROOT=untimed DUMPI_TIMESTAMP=none DUMPI_STATUSES=disable DUMPI_PLACEMENT=disable \
        DUMPI_MESH_SIZE=4,2 DUMPI_MESH_COORDINATES=3,1 run_traced 1 classic_kinds ring
}

visible_parts_of() {
    dumpi2ascii "$1" | visible_parts "$1"
}

# timeless: a text of dumpi2ascii without what differs between two runs.
timeless() {
    sed -E '/^(starttime|hostname|username)=/d; s/time [0-9]+\.[0-9]{9}/time T/g'
}

# expect_as_accepted FILE ACCEPTED_FILE: sst-dumpi cannot tell them apart, but by their times and host.
expect_as_accepted() {
    visible_parts_of "$1" >"$TEST_SCRATCH/today"
    visible_parts_of "$2" >"$TEST_SCRATCH/accepted"
    expect_same_files "$TEST_SCRATCH"/{today,accepted}
    ! with_peer sst || expect_same_files <("$TEST_PEER_DIR/bin/dumpi2ascii" -a "$1" | timeless) <(timeless <"${2%.bin}.txt")
}

# calls_in TEXT: their names without "MPI_", on one line.
calls_in() {
    grep -oP '^(MPI_)?\K\w+(?= entering at )' "$1" | xargs
}
