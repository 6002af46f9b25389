"""mpi4py: small messages and collectives, of buffers and of objects, and then a file through h5py."""
import h5py
import numpy
from mpi4py import MPI

STEPS, LENGTH = 2000, 64

world = MPI.COMM_WORLD
own, halo = numpy.arange(LENGTH, dtype="f8") + world.rank, numpy.zeros(LENGTH)
for step in range(STEPS):
    arrival = world.Irecv(halo, (world.rank - 1) % world.size)
    world.Send(own, (world.rank + 1) % world.size)
    arrival.Wait()
    world.Allreduce(halo, own, MPI.MAX)
    world.allgather((step, world.rank))

with h5py.File("rows.h5", "w", driver="mpio", comm=world) as output:
    output.create_dataset("rows", (world.size, LENGTH), "f8")[world.rank] = own
