# awk -v seed=N -v ranks=N -f faulty_run.awk prints a run for scripted_trace. It is sound but for a few slips: calls
# that are left out or changed. The seed also decides whether ranks are killed, or use two threads.
function below(limit) {
    seed = seed * 16807 % 2147483647
    return int(seed / 16) % limit
}

function slips() {
    return slip_rate && !below(slip_rate)
}

function call(rank, text) {
    if (!slips())
        script[rank, ++calls[rank]] = text (threads && !rank ? " @thread=" below(2) " @gap=" (below(2) ? 50 : 1000) : "")
}

# With the wait sometimes much later.
function start(rank, text, status) {
    call(rank, text " request=" (++requests[rank] + 1))
    waits[++wait_count] = rank " Wait request=" requests[rank] + 1 (status && !slips() ? " status=" status : "")
}

# Each rank is in the world, which is 2, and in the half of those with its parity, which is 4.
function message(    comm, stride, from, to, tag, text, status) {
    stride = 1 + below(2); comm = " count=1 datatype=9 comm=" 2 * stride
    from = below(ranks); to = (from + stride * below(3)) % ranks; tag = below(2)
    text = comm " dest=" int(to / stride) " tag=" tag + slips()
    if (below(2))
        call(from, "Send" text)
    else
        start(from, "Isend" text)
    status = int(from / stride) "/" tag "/4"
    text = comm " source=" (below(4) ? int(from / stride) : -1) " tag=" tag
    if (below(2))
        call(to, "Recv" text " status=" status)
    else
        start(to, "Irecv" text, status)
}

function collective(    stride, kind, is_blocking, rank, text) {
    stride = 1 + below(2); kind = below(3); is_blocking = below(3)
    for (rank = stride > 1 ? below(2) : 0; rank < ranks; rank += stride) {
        text = kind == 0 ? "barrier" : kind == 1 ? "allreduce op=" 3 + slips() : "bcast root=" 0 + slips()
        text = text " comm=" 2 * stride (kind ? " datatype=9 count=" 2 + slips() : "")
        if (is_blocking)
            call(rank, toupper(substr(text, 1, 1)) substr(text, 2))
        else
            start(rank, "I" text)
    }
}

function wait(    at) {
    at = 1 + below(wait_count)
    call(waits[at] + 0, substr(waits[at], index(waits[at], " ") + 1))
    waits[at] = waits[wait_count--]
}

BEGIN {
    slip_rate = below(3) ? 150 : 0; kills = !below(3); threads = !below(6)
    for (step = 0; step < 60 || wait_count; step++) {
        choice = below(10)
        if (step < 60 && choice < 4)
            message()
        else if (step < 60 && choice < 7)
            collective()
        else if (wait_count)
            wait()
    }
    for (rank = 0; rank < ranks; rank++) {
        print "rank " rank "\nInit_thread required=4 provided=4"
        print "define comm 4 - " 70 + rank % 2 " Comm_split 2 0 " int(rank / 2) " " ranks / 2 " " rank % 2
        print "Comm_split comm=2 color=" rank % 2 " key=0 newcomm=4"
        is_killed = kills && below(8)
        last = calls[rank] - (is_killed ? below(below(4) ? 5 : 30) : 0)
        for (i = 1; i <= last; i++)
            print script[rank, i]
        if (!is_killed)
            print "Finalize\nend finalize"
    }
}
