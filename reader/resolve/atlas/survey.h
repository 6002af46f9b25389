/* What an atlas needs of one rank's trace, as bytes. Making one needs no other rank, so threads or processes
 * can share that work. It has the definitions of communicators, windows and files and, of the calls, only
 * those that say what no definition does. */
#ifndef DUMPI_RESOLVE_SURVEY_H
#define DUMPI_RESOLVE_SURVEY_H

#include "base/buffer.h"
#include "base/bytes.h"
#include "resolve/atlas/losses.h"
#include "resolve/base/pool.h"

/* False if memory ran out. A file that cannot be opened gives a survey too. */
bool survey_write(buffer *out, const dumpi_run *run, uint32_t world, const call_meaning *meanings);

static inline bool survey_has_kind(dumpi_kind kind) {
    return kind == DUMPI_KIND_COMM || kind == DUMPI_KIND_WIN || kind == DUMPI_KIND_FILE;
}

/* Passes the definitions that a survey would hold, and adds to `doubts`. False if memory ran out. */
bool survey_definitions(const dumpi_trace *trace, buffer *scratch, dumpi_definition_handler handler,
                        void *context, uint32_t *doubts);

typedef struct survey_head {
    uint32_t world, doubts;
    bool is_classic, has_clock_samples;
    bool is_too_long; /* its definitions are left out, and are to be read from the file */
    const char *host; /* NULL if the file could not be opened */
    label_set held;
} survey_head;

/* Takes the head off a survey. `host` points into it. */
survey_head survey_read_head(cursor *in);

/* Reads what follows the head. Start from {.in = ...}, and free `numbers`. */
typedef struct survey_reader {
    cursor in;
    bool is_call;
    dumpi_definition definition;
    dumpi_call call; /* with no times, statuses or lists of texts */
    uint64_t call_number;
    dumpi_value args[DUMPI_MAX_ARGS];
    ARRAY_OF(int64_t) numbers;
} survey_reader;

/* Moves to the next definition or call. False after the last. */
bool survey_next(memory_pool *memory, survey_reader *from);

#endif
