/* What the files of a run say about themselves, gathered over the ranks. Start from {0}. */
#ifndef DUMPI_INSPECT_INFO_SUMMARY_H
#define DUMPI_INSPECT_INFO_SUMMARY_H

#include "inspect/info/placement.h"
#include "inspect/info/scopes.h"
#include "lib/symbols.h"
#include "pass/run_input.h"
#include <dumpi/totals.h>

/* In the order of the text. */
typedef enum topic {
    TOPIC_COMMAND,
    TOPIC_DIRECTORY,
    TOPIC_MPI,
    TOPIC_TRACER,
    TOPIC_UNWRAPPED,
    TOPIC_FORMAT,
    TOPIC_PROFILE,
    TOPIC_SAMPLING,
    TOPIC_ENDING,
    TOPIC_UNRETURNED,
    TOPIC_DROPPED,
    TOPIC_SETTINGS,
    TOPIC_COUNTERS,
    TOPIC_KEYVALS,
    TOPIC_MESH,
    TOPIC_BINDING,
    TOPIC_CLOCK_SOURCE,
    TOPIC_CPU_TIME,
    TOPIC_COUNT
} topic;

typedef struct call_total {
    const dumpi_signature *signature;
    uint64_t made, held, folded, summed;
} call_total;

typedef struct sample_total {
    size_t ranks; /* that were sampled */
    uint64_t count;
    int64_t time_ns, unknown_ns; /* the latter is part of the former */
} sample_total;

enum { SUMMARY_SCOPE_KINDS = 3 };

typedef struct summary {
    size_t ranks;
    uint64_t bytes;
    int64_t longest_ns; /* from MPI_Init to MPI_Finalize, or 0 */
    bool spawned;
    groups topics[TOPIC_COUNT];
    placement places;
    bool has_classic_files;
    dumpi_atlas *atlas;                     /* or NULL if it would take too long */
    scope_list scopes[SUMMARY_SCOPE_KINDS]; /* communicators, windows and files */
    sample_total samples;
    call_total total;
    call_total calls[DUMPI_LABEL_LIMIT]; /* most called first; by label while they are read */
} summary;

/* Reads the selected ranks. Unless `to` is NULL, it opens an object and its array "traces" there, with an
 * element for each rank that can be read; if none can, it writes nothing. */
void summary_read(summary *all, run_input *in, json *to);
/* After that. Those of a long run of sst-dumpi take a reading of all calls, and are found only if `must`. */
void summary_find_scopes(summary *all, run_input *in, bool must);
void summary_free(summary *all);

/* As the property "ending", also for a trace of sst-dumpi; NULL if it is unknown or there is none yet. */
const char *summary_ending(const dumpi_trace *trace);
/* What follows "setting." in a property's name, or NULL. */
const char *summary_setting_name(const dumpi_property *property);

/* In text.c. `all_lines` lifts the limit on the lines of a topic. */
void summary_print(output *out, const summary *all, const run_input *in, bool all_lines);

/* In json.c. These are the members of one object: "traces" has an element per rank, and the run's follow. */
void summary_json_rank(json *to, uint32_t rank, const dumpi_trace *trace, call_total calls,
                       sample_total samples, const dumpi_totals *totals, symbols *known);
void summary_json_run(json *to, const summary *all, const run_input *in);

#endif
