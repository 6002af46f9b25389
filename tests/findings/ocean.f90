! ocean KIND: faults in a module's procedures, behind a wrapper round MPI. Work is counted in CPU time.
module model
  use mpi
  implicit none
  integer :: rank, ierr
  double precision, volatile :: depth = 1
contains
  subroutine mp_sum(x)
    double precision, intent(inout) :: x
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr)
  end subroutine

  subroutine advect(seconds)
    real, intent(in) :: seconds
    real :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now < start + seconds)
      do i = 1, 10000
        depth = depth * 0.5d0 + 1
      end do
      call cpu_time(now)
    end do
  end subroutine

  subroutine equation_of_state()
    real :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    do while (now < start + 0.006)
      do i = 1, 10000
        depth = depth * 0.25d0 + 2
      end do
      call cpu_time(now)
    end do
  end subroutine

  subroutine ocean_step(kind)
    character(*), intent(in) :: kind
    double precision :: heat
    heat = 1
    call mp_sum(heat)
    call advect(merge(0.006, 0.002, kind == 'coast' .and. rank == 1))
    if (kind == 'slow_function') call equation_of_state()
    call mp_sum(heat)
    depth = heat
  end subroutine
end module

program ocean
  use model
  implicit none
  character(32) :: kind
  integer :: step
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call get_command_argument(1, kind)
  do step = 1, 40
    call ocean_step(kind)
  end do
  call MPI_Finalize(ierr)
end program
