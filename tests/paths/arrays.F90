! Calls MPI from recursive routines with automatic arrays, which gfortran -fstack-arrays puts on the stack.
program arrays
#ifdef mpi_f08_module
  use mpi_f08
#else
  use mpi
#endif
  implicit none
  integer :: error, round
  call MPI_Init(error)
  do round = 1, 40
    call descend(mod(round, 5), 1 + mod(7 * round, 9))
  end do
  call MPI_Finalize(error)
contains
  recursive subroutine descend(depth, length)
    integer, intent(in) :: depth, length
    integer :: given(length), sums(length)
#ifdef mpi_f08_module
    type(MPI_Request) :: request
#else
    integer :: request
#endif
    given = depth
    if (depth > 0) call descend(depth - 1, 10 - length)
    call MPI_Iallreduce(given, sums, length, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, request, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end subroutine
end program
