/* A program's own faults, as lines. They are listed by kind, rank and call, in whatever order they are found.
 */
#ifndef DUMPI_INSPECT_CHECK_FAULTS_H
#define DUMPI_INSPECT_CHECK_FAULTS_H

#include "lib/output.h"
#include "lib/serialiser.h"
#include "lib/symbols.h"
#include <dumpi/resolve.h>

typedef enum fault_kind { FAULT_MESSAGE, FAULT_COLLECTIVE, FAULT_REQUEST, FAULT_KINDS } fault_kind;

typedef struct fault {
    int32_t rank;
    uint64_t operation;
    char *line; /* or a JSON object */
    /* For text, as call_path_steps() gives them: the call's callers, and the path of a rank that differs. */
    words callers, other_path;
    int32_t other_rank;
} fault;

typedef struct fault_style {
    bool keeps_all; /* else only the first few of each kind */
    bool is_json;
} fault_style;

/* Start from {.style = ...}. */
typedef struct faults {
    fault_style style;
    uint64_t counts[FAULT_KINDS];
    ARRAY_OF(fault) kept[FAULT_KINDS];
} faults;

/* Where the operations of a fault come from. */
typedef struct fault_source {
    const dumpi_atlas *atlas;
    const dumpi_stream *stream;
    symbols *known;
} fault_source;

void faults_add_unmatched(faults *list, fault_source from, const dumpi_operation *op);
void faults_add_mismatch(faults *list, fault_source from, const dumpi_collective *all);
/* One or more messages to this rank that were never received. `text` says how totals show that. */
void faults_add_surplus(faults *list, uint32_t rank, const char *text);
/* What a DUMPI_EVENT_END shows to have been left under way. */
void faults_add_leaks(faults *list, fault_source from, const dumpi_event *event);

/* Takes over the lines of `more`. */
void faults_merge(faults *list, faults *more);
/* The lines, after the struct itself. */
void faults_serialise(serialiser *data, faults *list);

/* Returns whether some were left out. */
bool faults_print(output *out, faults *list);
/* As an array, from a list in that style. */
void faults_json(json *to, const char *key, faults *list);
void faults_free(faults *list);

#endif
