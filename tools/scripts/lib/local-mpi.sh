# shellcheck shell=bash

# Lets a job start quickly on this one machine, whoever the user and however few the cores.
# Each MPI ignores the other's variables, and a launcher's flags override them.
configure_local_mpi() {
    if ((EUID == 0)); then
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 PRTE_ALLOW_RUN_AS_ROOT=1 PRTE_ALLOW_RUN_AS_ROOT_CONFIRM=1
    fi
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
    export OMPI_MCA_mpi_yield_when_idle=1
    # Probing for fast networks takes longer than most tests. Spawned jobs talk over TCP.
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_include=lo
    # Containers often forbid reading another process's memory.
    export OMPI_MCA_btl_vader_single_copy_mechanism=none
    export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
}

# nproc alone would answer with OMP_NUM_THREADS.
local_cores() {
    env -u OMP_NUM_THREADS nproc
}
