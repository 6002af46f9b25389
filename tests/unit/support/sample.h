/* Small traces, made through the real writer, together with what reading them must give. */
#ifndef DUMPI_TESTS_SAMPLE_H
#define DUMPI_TESTS_SAMPLE_H

#include "container/writer.h"
#include "transcript.h"

#define SECONDS(count) ((count)*INT64_C(1000000000))

enum { SAMPLE_WALL_BIAS = 100, SAMPLE_RUN_ID = 0xabcdef, SAMPLE_SITES = 0x400000 };

typedef struct sample {
    writer *out;
    buffer expected; /* the transcript of its local view */
    size_t calls;
    int64_t now_ns;
    dumpi_call call; /* the one being put together */
    dumpi_value args[DUMPI_MAX_ARGS];
} sample;

/* Rank 0 of 1. */
prologue sample_prologue(void);
/* Both may be NULL. */
void sample_open(sample *made, const char *path, const prologue *head, const writer_options *options);

/* Starts a call, 1 us after the last and lasting 10 ns, with scalars given as "count=4 tag=7". */
dumpi_call *sample_begin(sample *made, const char *name, const char *scalars);
void sample_set(sample *made, const char *name, dumpi_value value);
void sample_commit(sample *made);

void sample_sends(sample *made, size_t count);
void sample_define_type(sample *made, int64_t id, int64_t size);
void sample_fact(sample *made, fact item);
/* Defines the paths from 1 to `count`. Each has a frame of its own, whose caller is that of half its number.
 */
void sample_define_paths(sample *made, uint32_t count);
static inline void sample_set_path(sample *made, uint32_t path) {
    made->call.path = path;
    made->call.site = path ? SAMPLE_SITES + path : 0;
}
/* Nine calls and two definitions, which use every kind of extension entry. The first three need none. */
void sample_variety(sample *made);

/* Four failed polls, of which the last three end a fold: a record, one with an amendment, and a call in the
 * extension stream. Each fold has 5 calls of MPI_Test from path 2, and 4 of MPI_Wtime. */
void sample_folds(sample *made);

void sample_close(sample *made);
void sample_free(sample *made);

#endif
