# awk -v seed=N -f random_polls.awk prints a script for scripted_trace, in which rank 1 polls in various ways for the
# messages of rank 0, and the polls are folded as the tracer does it. Without the word "folded" it is the same run
# unfolded. With an even seed two threads take turns.

function pick(low, high) {
    seed = seed * 16807 % 2147483647
    return low + seed % (high - low + 1)
}

# The script counts from the start of the call before.
function emit(text, gap_ns, ns) {
    printf "%s @thread=%d @gap=%d @cpu=%d @ns=%d @cpu_ns=%d\n", text, thread, last_ns + gap_ns, last_ns + gap_ns, ns, ns
    now_ns += gap_ns + ns
    last_ns = ns
}

function poll_for(count, kinds, reads_clock,    i, kind, gap_ns, breaks, is_folded, was_broken, seen) {
    was_broken = 1
    for (i = 1; i <= count; i++) {
        kind = first_kind + i % kinds
        gap_ns = was_broken && i > 1 ? pick(30000, 90000) : pick(1, 20) > 1 ? pick(20, 600) : pick(1500, 15000)
        if (reads_clock && i > 1)
            emit((was_broken ? "" : "folded ") "Wtime @path=7", pick(10, 300), pick(15, 40))
        breaks = pick(1, 150) == 1
        is_folded = kind in seen && !was_broken && !breaks && i < count && pick(1, 60) > 1
        emit((is_folded ? "folded " : "") polls[kind % 6], gap_ns, pick(1, 100) > 1 ? pick(30, 400) : pick(1000, 9000))
        seen[kind]
        was_broken = breaks
    }
}

function begin_rank(rank,    path) {
    print "rank " rank "\ndefine datatype 9 - 4\nname 7 phase\nframe 1 0 100"
    for (path = 1; path <= 7; path++)
        print "frame " path + 1 " 1 " 200 + path "\npath " path " " path + 1
    thread = now_ns = last_ns = 0
    emit("Init", 1000, 100)
}

BEGIN {
    threads = 2 - seed % 2
    seed += 12345
    polls[0] = "Test request=2 flag=0 @path=1"
    polls[1] = "Iprobe source=0 tag=5 comm=2 flag=0 @path=2"
    polls[2] = "Iprobe source=0 tag=5 comm=3 flag=0 @path=3"
    polls[3] = "Request_get_status request=2 flag=0 @path=4"
    polls[4] = "Improbe source=0 tag=6 comm=2 flag=0 @path=5"
    polls[5] = "Testall count=1 array_of_requests=2 flag=0 @path=6"
    message = "count=1 datatype=9 tag=0 comm=2"
    begin_rank(1)
    for (phase = 1; phase <= 12; phase++) {
        thread = phase % threads
        if (phase % 3 == 0)
            emit("Function_enter fn=7", 500, 0)
        emit("Irecv " message " source=0 request=2", pick(1000, 200000), 300)
        first_kind = pick(0, 5)
        poll_for(pick(2, 400), pick(1, 4), pick(0, 1))
        sent_ns[phase] = now_ns - pick(0, 3000)
        emit(pick(0, 2) ? "Test request=2 flag=1 status=0/0/4" : "Wait request=2 status=0/0/4", 200, 900)
        if (phase % 3 == 0)
            emit("Function_exit fn=7", 500, 0)
    }
    thread = 0
    emit("Finalize", 1000, 100)
    print "end finalize"
    begin_rank(0)
    for (phase = 1; phase <= 12; phase++)
        emit("Send " message " dest=1", sent_ns[phase] - now_ns, 100)
    emit("Finalize", 1000, 100)
    print "end finalize"
}
