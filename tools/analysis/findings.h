/* A finding is a sentence that an analysis prints before its tables. This ranks findings by the time that
 * they concern, and words those that several analyses share. */
#ifndef DUMPI_ANALYSIS_FINDINGS_H
#define DUMPI_ANALYSIS_FINDINGS_H

#include "lib/measure.h"
#include "lib/words.h"

typedef struct costed_finding {
    int64_t cost_ns;
    char *text;
} costed_finding;

/* The costliest first; those that cost the same keep their order. Start from {0}. */
typedef ARRAY_OF(costed_finding) ranking;

/* Takes over `text`, and ignores NULL. */
void ranking_add(ranking *all, int64_t cost_ns, char *text);

/* Moves the texts to the end of `into`, and frees the rest. */
void ranking_move(ranking *all, words *into);

/* For the calls of one function. NULL unless they are many small reads or writes that are not collective. */
char *finding_of_small_accesses(const dumpi_signature *signature, uint64_t count, int64_t bytes,
                                int64_t time_ns);

char *finding_of_polling(polling_sums sums);

#endif
