/* The least that any preloaded tracer must do: read the processor's counter before and after each call. */

#include "../support/monotonic.h"

#include <mpi.h>

static inline void read_counter(void) {
#if defined(__x86_64__)
    __asm__ volatile("rdtsc" ::: "rax", "rdx", "memory");
#else
    monotonic_ns();
#endif
}

#define TIMED(name, parameters, arguments)                                                                   \
    __attribute__((visibility("default"))) int MPI_##name parameters {                                       \
        read_counter();                                                                                      \
        int result = PMPI_##name arguments;                                                                  \
        read_counter();                                                                                      \
        return result;                                                                                       \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
TIMED(Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
      (source, tag, comm, flag, status))
TIMED(Test, (MPI_Request * request, int *flag, MPI_Status *status), (request, flag, status))
TIMED(Testany, (int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status),
      (count, requests, index, flag, status))
TIMED(Sendrecv,
      (const void *out, int out_count, MPI_Datatype out_type, int dest, int out_tag, void *in, int in_count,
       MPI_Datatype in_type, int source, int in_tag, MPI_Comm comm, MPI_Status *status),
      (out, out_count, out_type, dest, out_tag, in, in_count, in_type, source, in_tag, comm, status))
TIMED(Send, (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm),
      (buf, count, type, dest, tag, comm))
TIMED(Recv, (void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Status *status),
      (buf, count, type, source, tag, comm, status))
TIMED(Isend,
      (const void *buf, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm, MPI_Request *request),
      (buf, count, type, dest, tag, comm, request))
TIMED(Irecv,
      (void *buf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Request *request),
      (buf, count, type, source, tag, comm, request))
TIMED(Wait, (MPI_Request * request, MPI_Status *status), (request, status))
TIMED(Waitall, (int count, MPI_Request requests[], MPI_Status statuses[]), (count, requests, statuses))
TIMED(Allreduce, (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
      (in, out, count, type, op, comm))
TIMED(Iallreduce,
      (const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
       MPI_Request *request),
      (in, out, count, type, op, comm, request))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
