! The twin of sample.c, for the binding that -Dmpif, -Dmpi_module or -Dmpi_f08_module chooses.
function sample() bind(C)
#if defined(mpi_f08_module)
    use mpi_f08
#elif defined(mpi_module)
    use mpi
#endif
    implicit none
#ifdef mpif
    include 'mpif.h'
#endif
#ifdef mpi_f08_module
    type(MPI_File) :: file
#else
    integer :: file
#endif
    character(MPI_MAX_LIBRARY_VERSION_STRING) :: library
    integer :: sample, provided, length, rank, ranks, sent, received, total
    integer(MPI_ADDRESS_KIND) :: largest_tag
    logical :: found
    call MPI_Init_thread(MPI_THREAD_SERIALIZED, provided, sample)
    call MPI_Get_library_version(library, length, sample)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, sample)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, sample)
    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, largest_tag, found, sample)
    sent = 10 + rank
    call MPI_Sendrecv(sent, 1, MPI_INTEGER, mod(rank + 1, ranks), 7, received, 1, MPI_INTEGER, MPI_ANY_SOURCE, &
                      MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE, sample)
    call MPI_File_open(MPI_COMM_WORLD, 'numbers', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, sample)
    call MPI_File_write_at(file, int(4 * rank, MPI_OFFSET_KIND), received, 1, MPI_INTEGER, MPI_STATUS_IGNORE, sample)
    call MPI_File_close(file, sample)
    !$omp parallel num_threads(2)
    block
        use omp_lib
        if (omp_get_thread_num() == 1) &
            call MPI_Allreduce(received, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, sample)
    end block
    !$omp end parallel
    length = min(length, index(library // achar(10), achar(10)) - 1)
    if (rank == 0) print '(i0, " ranks, sum ", i0, ", ", a)', ranks, total, trim(library(:length))
    call MPI_Finalize(sample)
end function

#ifndef AS_LIBRARY
program main
    interface
        integer function sample() bind(C)
        end function
    end interface
    if (sample() /= 0) stop 1
end program
#endif
