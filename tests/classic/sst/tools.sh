# shellcheck shell=bash

# use_classic_tools DIRECTORY: makes ./tools of ./ring and ./coll. sst-dumpi's dumpistats works only in the
# traces' directory.
use_classic_tools() (
    mkdir tools
    "$1/dumpi2dumpi" -F -m MPI_Init_thread -m MPI_Isend -m MPI_Finalize -C -i ring/*-0000.bin -o tools/filtered.bin
    cd ring || exit
    "$1/dumpistats" -i ring*.meta -o ../tools/default
    "$1/dumpistats" -i ring*.meta -o ../tools/bytes -b mpi -c sends -s all -r all -x sends
    cd ../coll || exit
    "$1/dumpistats" -i coll*.meta -o ../tools/coll -c coll -c 'mpi_all.*' -s coll -r coll
)
