# Prints a script for `ranks` ranks that go through `steps` steps. In each they make the calls of `calls`, which has
# "CALL PATH" between semicolons. Before call `phase` a rank works for work(rank, step, phase) microseconds, and
# samples(rank, step, phase) gives "FUNCTION COUNT;..." for that gap. All leave an Allreduce 10 us after the last comes.
function add(rank, line) {
    lines[rank, ++line_count[rank]] = line
}

function add_samples(rank, text,    parts, count, i) {
    count = split(text, parts, ";")
    for (i = 1; i <= count; i++) {
        sub(/ /, " @repeat=", parts[i])
        add(rank, "sample " parts[i])
    }
}

function take(step, phase, call, path,    rank, last, end) {
    for (rank = 0; rank < ranks; rank++) {
        now[rank] += work(rank, step, phase)
        last = now[rank] > last ? now[rank] : last
    }
    for (rank = 0; rank < ranks; rank++) {
        add_samples(rank, samples(rank, step, phase))
        end = call == "Allreduce" ? last + 10 : now[rank]
        add(rank, sprintf("%s%s @in=%s @%d-%d @cpu=%d", call, call == "Allreduce" ? " count=1 datatype=9 op=3 comm=2" : "", path,
                          now[rank], end, 1000 * work(rank, step, phase)))
        now[rank] = end
    }
}

BEGIN {
    count = split(calls, phases, ";")
    for (step = 0; step < steps; step++)
        for (phase = 1; phase <= count; phase++) {
            split(phases[phase], words, " ")
            take(step, phase, words[1], words[2])
        }
    take(steps, 0, "Allreduce", "main+3")
    for (rank = 0; rank < ranks; rank++) {
        printf "rank %d\ndefine datatype 9 - 4\nInit @in=main\n", rank
        for (i = 1; i <= line_count[rank]; i++)
            print lines[rank, i]
        print "Finalize @in=main+4\nend finalize"
    }
}
