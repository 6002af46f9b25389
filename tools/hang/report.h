/* Presents a job after verdict_reach(). */
#ifndef DUMPI_HANG_REPORT_H
#define DUMPI_HANG_REPORT_H

#include "hang/model.h"

/* In text.c. `all_lines` lifts the limits on groups and requests. */
void report_text(output *out, const job *whole, bool all_lines);

/* In json.c. */
void report_json(output *out, const job *whole);

static inline bool operation_is_message(const operation *part) {
    return part->kind == OPERATION_SEND || part->kind == OPERATION_RECEIVE || part->kind == OPERATION_PROBE;
}

#endif
