/* The program that this suite traces in every way, with twins in Fortran and Python. It is also valid C++.
 * With -DAS_LIBRARY it has no main(), and with -DAT_LOADING it runs as a constructor. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void *reduce(void *number) {
    MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return NULL;
}

int sample(void);
int sample(void) {
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int provided, length, rank, size, received, found, *largest_tag;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Get_library_version(library, &length);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&largest_tag, &found);
    int sent = 10 + rank;
    MPI_Sendrecv(&sent, 1, MPI_INT, (rank + 1) % size, 7, &received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "numbers", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, (MPI_Offset)4 * rank, &received, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    pthread_t thread;
    pthread_create(&thread, NULL, reduce, &received);
    pthread_join(thread, NULL);
    if (rank == 0)
        printf("%d ranks, sum %d, %.*s\n", size, received, (int)strcspn(library, "\n"), library);
    return MPI_Finalize();
}

#if defined(AT_LOADING)
__attribute__((constructor)) static void run_at_loading(void) {
    sample();
}
#elif !defined(AS_LIBRARY)
int main(void) {
    return sample();
}
#endif
