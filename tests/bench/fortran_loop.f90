! fortran_loop fortran CALLS: as `call_loop iprobe CALLS`, through the Fortran bindings.
program fortran_loop
    use, intrinsic :: iso_fortran_env, only: int64
    use mpi
    implicit none
    integer :: error, status(MPI_STATUS_SIZE)
    integer(int64) :: calls, i, start_ns, end_ns
    logical :: found
    character(32) :: argument

    call get_command_argument(2, argument)
    read (argument, *) calls
    call MPI_Init(error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call system_clock(start_ns) ! gfortran gives CLOCK_MONOTONIC in nanoseconds
    do i = 1, calls
        call MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, found, status, error)
    end do
    call system_clock(end_ns)
    call MPI_Finalize(error)
    print '(a,i0,a,i0,a,i0,a)', '{"start_us":', start_ns / 1000, ',"loop_ns":', end_ns - start_ns, ',"calls":', calls, '}'
end program
