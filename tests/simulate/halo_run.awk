# awk -v ranks=N -v steps=N -f halo_run.awk prints a line for each rank, for script.awk: a ring's halo exchange
# and an allreduce in each step.
BEGIN {
    for (rank = 0; rank < ranks; rank++) {
        left = (rank + ranks - 1) % ranks
        right = (rank + 1) % ranks
        for (step = 0; step < steps; step++)
            printf "Irecv count=4096 source=%d request=2; Irecv count=4096 source=%d request=3; " \
                "Isend count=4096 dest=%d request=4; Isend count=4096 dest=%d request=5; " \
                "Waitall count=4 array_of_requests=2,3,4,5; Allreduce count=8 op=3; ", left, right, right, left
        print ""
    }
}
