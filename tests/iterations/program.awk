# Prints a script in which each of `ranks` ranks runs program(rank), which another file defines. Times are in
# microseconds, and the ranks do not wait for each other.
function work(us) {
    gap += us
    cpu += us
}

function pause(us) {
    gap += us
}

# `name` may be followed by details, and a call takes 1 us by default.
function call(name, path, us) {
    us = us ? us : 1
    if (name ~ /^Allreduce/)
        name = name " count=1 datatype=9 op=3 comm=2"
    else if (name ~ /^Send/)
        name = name " count=1 datatype=9 dest=-2 tag=0 comm=2"
    else if (name ~ /^Recv/)
        name = name " count=1 datatype=9 source=-2 tag=0 comm=2"
    else if (name ~ /^Barrier/)
        name = name " comm=2"
    printf "%s%s @gap=%.0f @ns=%.0f @cpu=%.0f @cpu_ns=%.0f\n", name, paths ? " @in=" path : "", 1000 * (last_us + gap), 1000 * us,
        1000 * (last_us + cpu), 1000 * us
    last_us = us
    gap = cpu = 0
}

function halo(path) {
    call("Send", path "/halo")
    call("Recv", path "/halo+2")
}

function step(path) {
    halo(path "/step")
    work(300)
    call("Allreduce", path "/step+2")
}

function solve(path, turns) {
    for (; turns > 0; turns--) {
        halo(path "/solve")
        work(100)
        call("Allreduce", path "/solve+2")
    }
}

BEGIN {
    for (rank = 0; rank < ranks; rank++) {
        printf "rank %d\ndefine datatype 9 - 4\n", rank
        last_us = 0
        call("Init", "main")
        program(rank)
        call("Finalize", "main+9")
        print "end finalize"
    }
}
