#include "expect.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A claim's place in the trace is a level of MPI_Pcontrol that does nothing. records.jq has this number too.
 */
enum { FIRST_MARK = 10000 };

int rank, peer, errors_handled;
static FILE *claims;

void start_job(void) {
    MPI_Init(NULL, NULL);
    expect_begin("claims", MPI_COMM_WORLD);
}

void expect_begin(const char *name, MPI_Comm world) {
    int size;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    peer = (rank + 1) % size;
    char path[64];
    snprintf(path, sizeof path, "%s-%d", name, rank);
    require((claims = fopen(path, "w")) != NULL);
    section();
}

void expect_at(const char *file, int line, const char *mode, const char *format, ...) {
    static int mark = FIRST_MARK;
    fprintf(claims, "%d\t%d\t%s:%d\t%s\t", rank, mark, file, line, mode);
    va_list values;
    va_start(values, format);
    vfprintf(claims, format, values);
    va_end(values);
    fputc('\n', claims);
    fflush(claims);
    MPI_Pcontrol(mark++);
}

void require_at(const char *file, int line, bool holds, const char *text) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: rank %d requires %s\n", file, line, rank, text);
    abort();
}

void rest(void) {
    usleep(2000);
}

static void count_error(MPI_Comm *comm, int *code, ...) { // NOLINT(readability-non-const-parameter)
    (void)comm, (void)code;
    errors_handled++;
}

void count_errors_on(MPI_Comm comm) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
}
