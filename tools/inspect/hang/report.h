/* Presents a job after verdict_reach(). */
#ifndef DUMPI_INSPECT_HANG_REPORT_H
#define DUMPI_INSPECT_HANG_REPORT_H

#include "inspect/hang/model.h"
#include "lib/words.h"

enum { REPORT_MOST_GROUPS = 12 };

/* In text.c. `all_lines` lifts the limits on groups and requests. */
void report_text(output *out, const job *whole, bool all_lines);

/* There too: adds how the job stopped and where it stands, unless nothing shows that it stopped early. */
void report_findings(words *into, const job *whole);

/* There too: whether any of these ranks is to be shown even in a shortened list. */
bool report_holds_key_rank(const verdict *found, const ranges *ranks);

/* In places.c: the end of the text, which groups the ranks by their call paths. */
void report_places(output *out, const job *whole, bool all_lines);

/* In json.c. */
const char *report_verdict_name(verdict_kind kind);
void report_json(output *out, const job *whole);

static inline bool operation_is_message(const operation *part) {
    return part->kind == OPERATION_SEND || part->kind == OPERATION_RECEIVE || part->kind == OPERATION_PROBE;
}

#endif
