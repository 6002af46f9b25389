# awk -v seed=N -v ranks=N -v steps=N -f random_run.awk prints a line for each rank, for scripted_run, and to the
# file "expected" the edges of its messages and each rank's computation. The run is one that MPI could have made
# by buffering sends and by advancing nonblocking collectives in the background, so it is full of traps for a
# simulator that does neither.
function below(limit) {
    seed = seed * 16807 % 2147483647
    return int(seed / 16) % limit
}

function call(rank, text,    gap) {
    gap = below(5000)
    computed[rank] += gap
    script[rank, ++calls[rank]] = text " @gap=" gap + 100
}

function start(rank, text, status) {
    call(rank, text " request=" (++requests[rank] + 1))
    waits[++wait_count] = rank " Wait request=" requests[rank] + 1 (status ? " status=" status : "")
}

function send(    from, to, tag, bytes, mode, text) {
    from = below(ranks); to = below(ranks); tag = below(3); bytes = below(4) ? below(60000) : 0; mode = below(5)
    text = " count=" bytes " dest=" to " tag=" tag
    if (mode < 3)
        call(from, (mode ? "Send" : "Bsend") text)
    else
        start(from, "Isend" text)
    flying[++last_flying] = from " " to " " tag " " bytes
    messages[from, to]++
    volume[from, to] += bytes
}

# Of a few messages in flight, one that overtakes none on its channel.
function receive(    at, i, one, other, status, text) {
    at = first_flying + 1 + below(last_flying - first_flying < 20 ? last_flying - first_flying : 20)
    split(flying[at], one)
    for (i = at - 1; i > first_flying; i--)
        if (split(flying[i], other) && other[1] == one[1] && other[2] == one[2] && other[3] == one[3])
            at = i
    split(flying[at], one)
    for (i = at; i > first_flying + 1; i--)
        flying[i] = flying[i - 1]
    first_flying++
    status = one[1] "/" one[3] "/" one[4]
    text = " count=60000 source=" (below(3) ? one[1] : -1) " tag=" one[3]
    if (below(2))
        call(one[2], "Recv" text " status=" status)
    else
        start(one[2], "Irecv" text, status)
}

function wait(    at, rank) {
    at = 1 + below(wait_count)
    rank = waits[at] + 0
    call(rank, substr(waits[at], index(waits[at], " ") + 1))
    waits[at] = waits[wait_count--]
}

function collective(    kind, text, rank) {
    kind = below(4)
    text = kind == 0 ? "barrier" : kind == 1 ? "allreduce count=8 op=3" : kind == 2 ? "scan count=16 op=3" \
        : "bcast count=100 root=" below(ranks)
    kind = below(3)
    for (rank = 0; rank < ranks; rank++)
        if (kind)
            start(rank, "I" text)
        else
            call(rank, toupper(substr(text, 1, 1)) substr(text, 2))
    collectives++
}

BEGIN {
    for (step = 0; step < steps || first_flying < last_flying || wait_count; step++) {
        choice = below(20)
        if (step < steps && choice < 6)
            send()
        else if (step < steps && choice == 6)
            collective()
        else if (choice < 13 && first_flying < last_flying)
            receive()
        else if (wait_count)
            wait()
    }
    for (from = 0; from < ranks; from++) {
        for (i = 1; i <= calls[from]; i++)
            printf "%s; ", script[from, i]
        print ""
        for (to = 0; to < ranks; to++)
            if (messages[from, to])
                edges = edges (edges ? ", " : "") from " " to " " messages[from, to] " " volume[from, to]
        gaps = gaps (from ? " " : "") computed[from] + 900
    }
    print edges "\n" gaps "\n" collectives + 0 >"expected"
}
