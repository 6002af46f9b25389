/* A trace that a classic tool is writing: in sst-dumpi's own form, or in dumpi's where that cannot hold it.
 * After an error it takes nothing more. */
#ifndef DUMPI_CLASSIC_COPY_DRAFT_H
#define DUMPI_CLASSIC_COPY_DRAFT_H

#include "container/plain.h"
#include "container/writer.h"
#include <dumpi/reader.h>

typedef struct draft_plan {
    prologue head;
    bool plain;         /* sst-dumpi's form, which has only classic records, no keyvals and no definitions */
    uint8_t version[3]; /* of that form */
    bool stored;        /* the calls come in the stored view */
} draft_plan;

/* What follows the calls. */
typedef struct draft_tail {
    const dumpi_trace_info *facts; /* only its properties, keyvals, names and addresses count */
    const int32_t *sizes;          /* for a plain file; the others have definitions */
    size_t size_count;
    const uint32_t *footer_called, *footer_ignored; /* for a plain file, if not those that `made` implies */
    const uint64_t *made;                           /* by label: calls of the program, held or not */
    const void *totals;                             /* as a file stores them, or NULL */
    size_t totals_length;
    const char *ending; /* or NULL */
} draft_tail;

typedef struct draft {
    const draft_plan *plan;
    const char *path, *shown_path;
    char *own_path; /* that of `own`, which must end in .bin */
    writer *own;
    FILE *file;
    plain_file plain;
    dumpi_error *error; /* see message_keep() */
    uint64_t held[DUMPI_LABEL_LIMIT];
} draft;

/* Creates `path`, which messages call `shown_path`. Whatever happens, draft_end() must follow. */
void draft_begin(draft *out, const draft_plan *plan, const char *path, const char *shown_path,
                 dumpi_error *error);
void draft_call(draft *out, const dumpi_call *call);
/* A dumpi_definition_handler. */
void draft_define(void *out, const dumpi_definition *definition);
/* Before the calls that have them. */
void draft_copy_paths(draft *out, const dumpi_trace *trace);
/* Those in totals go with the totals. */
void draft_copy_samples(draft *out, dumpi_trace *trace);
void draft_define_sizes(draft *out, const int32_t *sizes, size_t count);
/* Gives up if `tail` is NULL. Returns whether the file is whole. */
bool draft_end(draft *out, const draft_tail *tail);

/* Whether a plain file of this version can hold a call of the stored view, leaving aside its times. */
bool draft_fits_plain(const dumpi_call *call, const uint8_t version[3], buffer *scratch);

#endif
