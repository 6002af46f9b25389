/* Presents a job after verdict_reach(). */
#ifndef DUMPI_INSPECT_HANG_REPORT_H
#define DUMPI_INSPECT_HANG_REPORT_H

#include "inspect/hang/model.h"
#include "lib/words.h"

/* In text.c. `all_lines` lifts the limits on groups and requests. */
void report_text(output *out, const job *whole, bool all_lines);

/* There too: adds how the job stopped and where it stands, unless nothing shows that it stopped early. */
void report_findings(words *into, const job *whole);

/* In json.c. */
const char *report_verdict_name(verdict_kind kind);
void report_json(output *out, const job *whole);

static inline bool operation_is_message(const operation *part) {
    return part->kind == OPERATION_SEND || part->kind == OPERATION_RECEIVE || part->kind == OPERATION_PROBE;
}

#endif
