"""Passes Python objects and buffers around a ring, and prints what rank 0 ends up with."""
from array import array

from mpi4py import MPI

ROUNDS = 25

world = MPI.COMM_WORLD
rank, size = world.Get_rank(), world.Get_size()
left, right = (rank - 1) % size, (rank + 1) % size

visited = []
for _ in range(ROUNDS):
    request = world.isend(visited + [rank], dest=right, tag=7)
    visited = world.recv(source=left, tag=7)  # a matched probe, then its receive
    request.wait()

mine, theirs, total = array("i", [rank] * 100), array("i", [0] * 100), array("i", [0] * 100)
world.Sendrecv(mine, dest=right, sendtag=8, recvbuf=theirs, source=left, recvtag=8)
world.Iallreduce(theirs, total).Wait()

if rank == 0:
    print(len(visited), sum(visited), sum(total))
