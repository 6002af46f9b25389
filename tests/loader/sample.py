"""The twin of sample.c, with mpi4py."""
from array import array
from threading import Thread

from mpi4py import MPI

library = MPI.Get_library_version()
world = MPI.COMM_WORLD
rank, size = world.Get_rank(), world.Get_size()
world.Get_attr(MPI.TAG_UB)
received = array("i", [0])
world.Sendrecv(array("i", [10 + rank]), dest=(rank + 1) % size, sendtag=7, recvbuf=received)
file = MPI.File.Open(world, "numbers", MPI.MODE_CREATE | MPI.MODE_WRONLY)
file.Write_at(4 * rank, received)
file.Close()
thread = Thread(target=world.Allreduce, args=(MPI.IN_PLACE, received))
thread.start()
thread.join()
if rank == 0:
    print(f"{size} ranks, sum {received[0]}, {library.splitlines()[0].rstrip(chr(0))}")
