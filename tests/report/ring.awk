# awk -v ranks=N -v steps=N [-v polls=N] [-v jitter=1] [-v skew_us=N] [-v name=NAME] [-v paths=1]
#     [-v slow_step=N] -f ring.awk
# prints input for scripted_trace.
# MPI_Init takes the first millisecond, each step another, and MPI_Finalize the last. In a step, in microseconds:
#     0  `polls` failed probes of 0.1 each, 1 apart
#   200  a send of 10 to the next rank, of 1 KiB from rank 0, 2 from rank 1, 3 from rank 2, 4 from rank 3, and so round
#   220  a receive of 30, or with `jitter` of up to 130, and then with a tag for each step
#   400  an allreduce up to 1000, which rank 2 enters only at 900
# Two ranks share a host, whose clock is `skew_us` ahead of the one before. Messages go over a communicator with that name.
# `slow_step` takes 2 ms longer, for which all wait for rank 2. With `paths`, the input is for trace_with_paths.
function call(text, start_us, length_ns, path) {
    printf "%s @gap=%.0f @ns=%.0f%s\n", text, (start_us - last_us) * 1000, length_ns, paths && path ? " @in=" path : ""
    last_us = start_us
}

function bytes_from(sender) {
    return 1024 * (sender % 4 + 1)
}

BEGIN {
    for (rank = 0; rank < ranks; rank++) {
        left = (rank + ranks - 1) % ranks
        last_us = -int(rank / 2) * skew_us
        print "rank " rank " host=node" int(rank / 2) "\ndefine datatype 5 - 1"
        print "property command " (name ? name : "ring") "\nproperty placement.bound 1\nproperty placement.cores " rank % 2
        call("Init", 0, 999000, "main")
        print "define comm 4 " (name ? name : "ring") " 70 Comm_dup 2 0 " rank " " ranks " 0"
        call("Comm_dup comm=2 newcomm=4", 999, 1000, "main+2")
        for (step = 1; step <= steps; step++) {
            at_us = step * 1000 + (slow_step && step > slow_step ? 2000 : 0)
            tag = jitter ? step : 7
            if (polls) {
                call("Iprobe source=-1 tag=0 comm=4 flag=0", at_us, 100)
                print "Iprobe source=-1 tag=0 comm=4 flag=0 @repeat=" polls - 1
                last_us += polls - 1
            }
            call("Send count=" bytes_from(rank) " datatype=5 dest=" (rank + 1) % ranks " tag=" tag " comm=4",
                at_us + 200, 10000, "main+3/solve/halo")
            call("Recv count=4096 datatype=5 source=" left " tag=" tag " comm=4 status=" left "/" tag "/" bytes_from(left),
                at_us + 220, 30000 + jitter * ((step * 7919 + rank * 104729) % 100000), "main+3/solve/halo+2")
            end_us = step == slow_step ? 3000 : 1000
            entry_us = rank == 2 ? end_us - 100 : 400
            call("Allreduce count=8 datatype=5 op=3 comm=2", at_us + entry_us, (end_us - entry_us) * 1000,
                rank == 2 ? "main+3/solve+2/refine" : "main+3/solve+3")
        }
        call("Finalize", step * 1000 + (slow_step ? 2000 : 0), 1000000, "main+4")
        print "end finalize"
    }
}
