/* A finding is a sentence that an analysis prints before its tables. This ranks findings by the time that
 * they concern, and words those that several analyses share. */
#ifndef DUMPI_ANALYSIS_FINDINGS_H
#define DUMPI_ANALYSIS_FINDINGS_H

#include "lib/measure.h"
#include "lib/words.h"

/* Some time of one rank, on the clock that the ranks have in common. It is unknown if it is all zeros. */
typedef struct moment {
    uint32_t rank;
    int64_t from_ns, to_ns;
} moment;

static inline bool moment_is_known(moment when) {
    return when.from_ns || when.to_ns;
}

static inline moment moment_longer(moment one, moment other) {
    return span_of(other.from_ns, other.to_ns) > span_of(one.from_ns, one.to_ns) ? other : one;
}

/* The file is as the debug information names it, or NULL. It lives as long as the process. */
typedef struct source_line {
    const char *file;
    int line;
} source_line;

/* When a finding is at its worst, and where it lies in the source. */
typedef struct finding_spot {
    const char *text; /* the finding itself, which its list owns */
    moment worst;
    source_line after, before; /* the ends of a stretch of the program; a single call has only `before` */
} finding_spot;

typedef ARRAY_OF(finding_spot) finding_spots;

/* For a text of a list of findings, by its address. NULL if it has none. */
const finding_spot *finding_spot_of(const finding_spots *spots, const char *text);

typedef struct costed_finding {
    int64_t cost_ns;
    char *text;
    finding_spot spot; /* all zeros if it has none */
} costed_finding;

/* The costliest first; those that cost the same keep their order. Start from {0}. */
typedef ARRAY_OF(costed_finding) ranking;

/* These take over `text`, and ignore NULL. */
void ranking_add(ranking *all, int64_t cost_ns, char *text);
void ranking_add_at(ranking *all, int64_t cost_ns, char *text, finding_spot spot);

/* Moves the texts to the end of `into` and their spots to `spots`, and frees the rest. */
void ranking_move(ranking *all, words *into, finding_spots *spots);

char *finding_of_polling(polling_sums sums);

#endif
