/* The options that select ranks, times and calls. Start from {0}. */
#ifndef DUMPI_PASS_SELECTION_H
#define DUMPI_PASS_SELECTION_H

#include "lib/command.h"
#include "lib/ranges.h"
#include <dumpi/call.h>

typedef struct selection {
    const char *ranks_text, *from_text, *to_text, *calls_text; /* NULL where all is selected */
    ranges ranks;
    int64_t from_ns, to_ns; /* after the start of the run */
    bool skipped[DUMPI_LABEL_LIMIT];
} selection;

/* Entries for a command's list of options. */
#define SELECTION_RANK_OPTION(choice)                                                                        \
    { "ranks", 0, "LIST", "only these ranks, as in 0,4-7", &(choice).ranks_text }
#define SELECTION_CALL_OPTION(choice)                                                                        \
    { "calls", 0, "LIST", "only these calls, as in MPI_Send,recv,'wait*'", &(choice).calls_text }
#define SELECTION_TIME_OPTIONS(choice)                                                                       \
    {"from", 0, "TIME", "only calls under way at or after TIME, as in 1.5 or 20ms", &(choice).from_text}, {  \
        "to", 0, "TIME", "or at or before TIME; both count from the run's first call", &(choice).to_text     \
    }

/* Reads the options' texts. A wrong one ends the process. */
void selection_parse(selection *choice, const command *self);

static inline bool selection_has_rank(const selection *choice, uint32_t rank) {
    return !choice->ranks_text || ranges_contain(&choice->ranks, rank);
}

static inline bool selection_by_time(const selection *choice) {
    return choice->from_text || choice->to_text;
}

/* The first of those options that was given, or NULL. */
static inline const char *selection_time_option(const selection *choice) {
    return choice->from_text ? "--from" : choice->to_text ? "--to" : NULL;
}

/* The time from `origin_ns`. Times in a foreign file can be anything, so this wraps rather than overflows. */
static inline int64_t selection_since(int64_t ns, int64_t origin_ns) {
    return (int64_t)((uint64_t)ns - (uint64_t)origin_ns);
}

/* The selected times on the trace's clock, with INT64_MIN or INT64_MAX for an open end. */
void selection_window(const selection *choice, int64_t origin_ns, int64_t *from_ns, int64_t *to_ns);

static inline bool selection_has_time(const selection *choice, const dumpi_call *call, int64_t origin_ns) {
    if (!selection_by_time(choice))
        return true;
    return (call->mask & DUMPI_HAS_WALL_TIME) &&
           selection_since(call->start_ns, origin_ns) <= choice->to_ns &&
           ((call->flags & DUMPI_IS_UNFINISHED) ||
            selection_since(call->end_ns, origin_ns) >= choice->from_ns);
}

static inline bool selection_has_call(const selection *choice, const dumpi_call *call, int64_t origin_ns) {
    return !choice->skipped[call->signature->label] && selection_has_time(choice, call, origin_ns);
}

#endif
