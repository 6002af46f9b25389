# Writes the script of a run on several hosts whose clocks are wrong, and the true start of each call to `truth`.
#   pattern   ring, one_way (each rank only sends to the next) or allreduce
#   ranks, per_host, steps, step_ns
#   ppm       host H gains H times so many millionths
#   wander_ns and swings by so much, three times in the run
#   calendar_ns  its calendar is off by H times this
#   killed    the run has no MPI_Finalize
# True times are those of host 0. A message takes from 2 to 12 us.
function local_time(host, t) {
    return int(t + host * (7e9 + (t - BEGIN_NS) * ppm / 1e6 + wander_ns * sin(19 * (t - BEGIN_NS) / (steps * step_ns))))
}

# scripted_trace counts from 100 s, and each gap from the start of the call before.
function call(rank, text, from, to,    start, n) {
    start = local_time(int(rank / per_host), from)
    n = count[rank]++
    script[rank, n] = sprintf("%s @gap=%.0f @ns=%.0f", text, start - (n ? last[rank] : 100e9),
        local_time(int(rank / per_host), to) - start)
    true_start[rank, n] = from
    last[rank] = start
}

function meet(text, t, spread_ns, property,    rank, from, to) {
    for (rank = 0; rank < ranks; rank++) {
        from = t + int(rand() * spread_ns)
        to = t + spread_ns + 2000 + int(rand() * spread_ns)
        call(rank, text, from, to)
        if (property)
            facts[rank] = facts[rank] sprintf("property %s %.0f%%20%.0f\n", property, last[rank], local_time(int(rank / per_host), to))
    }
}

function pass_on(t,    rank, next_rank, sent) {
    for (rank = 0; rank < ranks - (pattern == "one_way"); rank++) {
        next_rank = (rank + 1) % ranks
        sent = t + rank * 20000
        call(rank, "Send count=1 datatype=9 comm=2 tag=1 dest=" next_rank, sent, sent + 500)
        call(next_rank, "Recv count=1 datatype=9 comm=2 tag=1 source=" rank, sent + 1000, sent + 2000 + int(rand() * 10000))
    }
}

BEGIN {
    srand(1)
    BEGIN_NS = 101e9
    meet("Init", BEGIN_NS, 5e6, "clock.in_init")
    for (step = 0; step < steps; step++) {
        if (pattern == "allreduce")
            meet("Allreduce count=1 datatype=9 op=3 comm=2", BEGIN_NS + 2e7 + step * step_ns, 10000)
        else
            pass_on(BEGIN_NS + 2e7 + step * step_ns)
    }
    if (!killed)
        meet("Finalize", BEGIN_NS + 2e7 + steps * step_ns, 5e6, "clock.in_finalize")
    for (rank = 0; rank < ranks; rank++) {
        host = int(rank / per_host)
        printf "rank %d host=node%d\nproperty clock.id %x\n%s", rank, host, host + 1, facts[rank]
        printf "property clock.epoch %.0f\n", 1e15 + host * (calendar_ns - 7e9)
        for (i = 0; i < count[rank]; i++) {
            print script[rank, i]
            printf "%d %.0f\n", rank, true_start[rank, i] >truth
        }
        if (!killed)
            print "end finalize"
    }
}
