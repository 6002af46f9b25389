! fortran_loop iprobe|allreduce CALLS: as call_loop, through the Fortran bindings.
program fortran_loop
    use, intrinsic :: iso_fortran_env, only: error_unit, int64
    use mpi
    implicit none
    integer :: error
    integer(int64) :: calls, start_ns, end_ns
    character(32) :: pattern, argument

    call get_command_argument(1, pattern)
    call get_command_argument(2, argument)
    read (argument, *, iostat=error) calls
    if (error /= 0 .or. (pattern /= 'iprobe' .and. pattern /= 'allreduce')) then
        write (error_unit, '(a)') 'usage: fortran_loop iprobe|allreduce CALLS'
        stop 2
    end if
    call MPI_Init(error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call system_clock(start_ns) ! gfortran gives CLOCK_MONOTONIC in nanoseconds
    call descend(2) ! the program is itself the first frame below main
    call system_clock(end_ns)
    call MPI_Finalize(error)
    print '(a,i0,a,i0,a,i0,a)', '{"start_us":', start_ns / 1000, ',"loop_ns":', end_ns - start_ns, ',"calls":', calls, '}'

contains

    ! The build turns inlining and tail calls off, so each level is a frame.
    recursive subroutine descend(depth)
        integer, intent(in) :: depth
        if (depth < 9) then
            call descend(depth + 1)
        else if (pattern == 'iprobe') then
            call probe_loop()
        else
            call allreduce_loop()
        end if
    end subroutine

    subroutine probe_loop()
        integer :: status(MPI_STATUS_SIZE)
        integer(int64) :: i
        logical :: found
        do i = 1, calls
            call MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, found, status, error)
        end do
    end subroutine

    subroutine allreduce_loop()
        integer(int64) :: i, term, total
        do i = 1, calls
            term = i
            call MPI_Allreduce(term, total, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD, error)
        end do
    end subroutine
end program
