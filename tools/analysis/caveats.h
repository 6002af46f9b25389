/* The limits of what a trace shows, which every analysis prints after its results. Start from {0}. */
#ifndef DUMPI_ANALYSIS_CAVEATS_H
#define DUMPI_ANALYSIS_CAVEATS_H

#include "lib/sheet.h"
#include "lib/words.h"
#include "pass/run_input.h"

typedef struct caveat {
    const char *id; /* for scripts, such as "filtered" */
    char *text;     /* a sentence for people, with no capital and no full stop */
} caveat;

typedef ARRAY_OF(caveat) caveats;

__attribute__((format(printf, 3, 4))) void caveats_add(caveats *list, const char *id, const char *format,
                                                       ...);
/* As in "the trace lacks 3 calls that ...". Adds nothing for a count of 0. */
void caveats_add_count(caveats *list, const char *id, const char *before, uint64_t count, const char *noun,
                       const char *after);
void caveats_free(caveats *list);

static inline void caveats_add_unsized(caveats *list, uint64_t count) {
    caveats_add_count(list, "no-sizes", "the size of ", count, "operation",
                      " is unknown, so those bytes are missing");
}

/* What a dumpi_doubt, a reason why a trace may be incomplete, means for one analysis. Lists end in {0}. */
typedef struct consequence {
    dumpi_doubt doubt;
    const char *text;
} consequence;

#define CONSEQUENCE_IN_PLACE                                                                                 \
    { DUMPI_DOUBT_IN_PLACE, "the size of one on P ranks may be off by one part in P" }

/* Adds a caveat for each of these doubts that applies to a selected rank. Call it after the reading. */
void caveats_add_doubts(caveats *list, const run_input *in, const consequence *consequences);

/* The same for an analysis that adds the totals, unless times are selected. */
void caveats_add_doubts_with_totals(caveats *list, const run_input *in, const consequence *consequences);
/* The doubts over any rank that remain for such an analysis. */
uint32_t caveats_doubts_with_totals(const run_input *in);
/* For what has to come from single calls: says where those are lacking, if they are, and then `effect`. */
void caveats_add_single_calls(caveats *list, const run_input *in, const char *effect);

/* Text has the findings first and the caveats last. JSON has both as members of its open object. CSV has no
 * place for either, so the caveats go to stderr. */
void findings_print(json *to, sheet_format format, const words *findings);
void caveats_print(json *to, sheet_format format, const caveats *list);

#endif
