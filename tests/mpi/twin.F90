! The twin of twin.c, for the binding that -Dmpif, -Dmpi_module or -Dmpi_f08_module chooses.
#ifdef mpi_f08_module
#define HANDLE(kind) type(kind)
#define ADDRESS type(c_ptr)
#define STATUS_VARIABLE type(MPI_Status) :: status
#else
#define HANDLE(kind) integer
#define ADDRESS integer(MPI_ADDRESS_KIND)
#define STATUS_VARIABLE integer :: status(MPI_STATUS_SIZE)
#endif
#define WORLD MPI_COMM_WORLD

module twin
#if defined(mpi_f08_module)
    use mpi_f08
    use iso_c_binding
#elif defined(mpi_module)
    use mpi
#endif
    implicit none
#ifdef mpif
    include 'mpif.h'
#endif
    integer :: outgoing(8), incoming(8), rank, peer, number, error
    integer :: counts(2) = [1, 2], places(2) = [0, 4], ones(2) = [1, 1]
    logical :: flag
contains
    subroutine show(what, first, second)
        character(*) :: what
        integer :: first, second
        if (rank == 0) print '(a, 2(1x, i0))', what, first, second
    end subroutine

    subroutine point_to_point()
        HANDLE(MPI_Request) :: requests(3)
        STATUS_VARIABLE
        integer :: i
        call MPI_Sendrecv(outgoing, 3, MPI_INTEGER, peer, 7, incoming, 8, MPI_INTEGER, MPI_ANY_SOURCE, &
                          MPI_ANY_TAG, WORLD, status, error)
        call MPI_Get_count(status, MPI_INTEGER, number, error)
        call show('sendrecv', incoming(3), number)
        do i = 1, 3
            call MPI_Isend(outgoing, 1, MPI_INTEGER, MPI_PROC_NULL, i - 1, WORLD, requests(i), error)
        end do
        do i = 3, 1, -1
            call MPI_Wait(requests(i), MPI_STATUS_IGNORE, error)
        end do
        call MPI_Irecv(incoming, 8, MPI_INTEGER, MPI_ANY_SOURCE, 1, WORLD, requests(2), error)
        call MPI_Send(outgoing, 2, MPI_INTEGER, peer, 1, WORLD, error)
        call MPI_Waitany(3, requests, number, MPI_STATUS_IGNORE, error)
        call MPI_Recv_init(incoming, 8, MPI_INTEGER, peer, 2, WORLD, requests(1), error)
        call MPI_Start(requests(1), error)
        call MPI_Issend(outgoing, 5, MPI_INTEGER, peer, 2, WORLD, requests(3), error)
        call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, error)
        call MPI_Request_free(requests(1), error)
        call show('waitall', incoming(5), 0)
    end subroutine

    subroutine collectives()
        HANDLE(MPI_Datatype) :: types(2)
        HANDLE(MPI_Request) :: request
        types = MPI_INTEGER
        incoming(1) = rank + 5
        call MPI_Allreduce(MPI_IN_PLACE, incoming, 1, MPI_INTEGER, MPI_SUM, WORLD, error)
        call show('allreduce', incoming(1), 0)
        call MPI_Gatherv(outgoing, counts(rank + 1), MPI_INTEGER, incoming, counts, places, MPI_INTEGER, 0, &
                         WORLD, error)
        call show('gatherv', incoming(1), incoming(6))
        call MPI_Alltoallw(outgoing, ones, places, types, incoming, ones, places, types, WORLD, error)
        call MPI_Reduce_scatter(outgoing, incoming, counts, MPI_INTEGER, MPI_MAX, WORLD, error)
        call MPI_Iallgatherv(outgoing, 1, MPI_INTEGER, incoming, ones, places, MPI_INTEGER, WORLD, request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        call show('iallgatherv', incoming(1), incoming(5))
    end subroutine

    subroutine topologies()
        HANDLE(MPI_Comm) :: grid, row
        call MPI_Cart_create(WORLD, 2, [2, 1], [.false., .true.], .false., grid, error)
        call MPI_Cart_rank(grid, [1, 0], number, error)
        call show('cart_rank', number, 0)
        call MPI_Cart_sub(grid, [.true., .false.], row, error)
        call MPI_Cartdim_get(row, number, error)
        call MPI_Comm_set_name(row, 'the row', error)
        call MPI_Neighbor_allgatherv(outgoing, 1, MPI_INTEGER, incoming, ones, places, MPI_INTEGER, row, error)
        call MPI_Comm_free(row, error)
        call MPI_Comm_free(grid, error)
    end subroutine

    subroutine on_delete(comm, key, value, state, code)
        HANDLE(MPI_Comm) :: comm
        integer :: key, code, ranks
        integer(MPI_ADDRESS_KIND) :: value, state
        call MPI_Comm_size(WORLD, ranks, code)
        call show('deleted', int(value), ranks)
    end subroutine

    subroutine attributes()
        integer(MPI_ADDRESS_KIND) :: value
        integer :: key
        call MPI_Comm_get_attr(WORLD, MPI_TAG_UB, value, flag, error)
        call show('tag_ub', merge(1, 0, flag), merge(1, 0, value >= 32767 .and. value <= huge(1)))
        call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, key, 0_MPI_ADDRESS_KIND, error)
        call MPI_Comm_get_attr(WORLD, key, value, flag, error)
        call MPI_Comm_set_attr(WORLD, key, 1234_MPI_ADDRESS_KIND, error)
        call MPI_Comm_get_attr(WORLD, key, value, flag, error)
        call show('attribute', merge(1, 0, flag), int(value))
        call MPI_Comm_delete_attr(WORLD, key, error)
        call MPI_Comm_free_keyval(key, error)
    end subroutine

    subroutine on_error(comm, code)
        HANDLE(MPI_Comm) :: comm
        integer :: code, ignored
        call MPI_Comm_rank(comm, number, ignored)
    end subroutine

    subroutine on_reduce(in, out, count, type)
#ifdef mpi_f08_module
        type(c_ptr), value :: in, out
        integer, pointer :: given, result
#else
#define given in
#define result out
        integer :: in, out
#endif
        integer :: count, ignored
        HANDLE(MPI_Datatype) :: type
#ifdef mpi_f08_module
        call c_f_pointer(in, given)
        call c_f_pointer(out, result)
#endif
        call MPI_Type_size(type, number, ignored)
        result = given * 100 + number
    end subroutine

    subroutine callbacks()
        HANDLE(MPI_Errhandler) :: handler
        HANDLE(MPI_Op) :: operation
        call MPI_Comm_create_errhandler(on_error, handler, error)
        call MPI_Comm_set_errhandler(WORLD, handler, error)
        call MPI_Errhandler_free(handler, error)
        call MPI_Send(outgoing, 1, MPI_INTEGER, 77, 0, WORLD, error)
        call MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN, error)
        call MPI_Send(outgoing, 1, MPI_INTEGER, 77, 0, WORLD, error)
        call show('failed', merge(1, 0, error /= MPI_SUCCESS), 0)
        call MPI_Op_create(on_reduce, .true., operation, error)
        call MPI_Reduce_local(outgoing, incoming, 1, MPI_INTEGER, operation, error)
        call MPI_Op_free(operation, error)
        call show('reduced', incoming(1), 0)
    end subroutine

    subroutine files_and_windows()
        HANDLE(MPI_Datatype) :: pairs
        HANDLE(MPI_File) :: file
        HANDLE(MPI_Win) :: window
        ADDRESS :: memory
        integer(MPI_ADDRESS_KIND) :: value
        call MPI_Type_vector(2, 1, 2, MPI_INTEGER, pairs, error)
        call MPI_Type_commit(pairs, error)
        call MPI_File_open(WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file, error)
        call MPI_File_write_at_all(file, 8_MPI_OFFSET_KIND * rank, outgoing, 1, pairs, MPI_STATUS_IGNORE, error)
        call MPI_File_close(file, error)
        call MPI_Type_free(pairs, error)
        call MPI_Win_allocate(32_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, WORLD, memory, window, error)
        call MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, value, flag, error)
        call MPI_Win_fence(0, window, error)
        call MPI_Put(outgoing, 1, MPI_INTEGER, peer, 7_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window, error)
        call MPI_Win_fence(0, window, error)
        call MPI_Get(incoming, 1, MPI_INTEGER, rank, 7_MPI_ADDRESS_KIND, 1, MPI_INTEGER, window, error)
        call MPI_Win_fence(0, window, error)
        call show('put', incoming(1), int(value))
        call MPI_Win_free(window, error)
    end subroutine

    subroutine hints()
        HANDLE(MPI_Info) :: info
        character(MPI_MAX_INFO_KEY) :: key
        character(20) :: value
        call MPI_Info_create(info, error)
        call MPI_Info_set(info, 'colour', 'green', error)
        call MPI_Info_get_nkeys(info, number, error)
        call MPI_Info_get_nthkey(info, 0, key, error)
        call MPI_Info_get_valuelen(info, key, number, flag, error)
        call MPI_Info_get(info, key, 20, value, flag, error)
        call show('info', len_trim(key), index(value, 'n'))
        call MPI_Info_free(info, error)
    end subroutine
end module

program main
    use twin
    implicit none
    integer :: i
    double precision, volatile :: now
    call MPI_Initialized(flag, error)
    call MPI_Init(error)
    call MPI_Comm_rank(WORLD, rank, error)
    call MPI_Comm_size(WORLD, number, error)
    peer = 1 - rank
    outgoing = [(10 * rank + i, i = 1, 8)]
    call point_to_point()
    call collectives()
    call topologies()
    call attributes()
    call callbacks()
    call files_and_windows()
    call hints()
    call MPI_Pcontrol(2)
    now = MPI_Wtime()
    call MPI_Finalize(error)
end program
