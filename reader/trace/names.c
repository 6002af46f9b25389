/* The names of values, today's and sst-dumpi's. */
#include "trace/trace.h"

#include "codec/constants.h"
#include <inttypes.h>
#include <stdio.h>

static void append_flag(dumpi_name_space *space, const char *name) {
    size_t length = strlen(space->text);
    snprintf(space->text + length, sizeof space->text - length, "%s%s", length ? "|" : "", name);
}

/* Joins the names of the set bits in rising order, and returns the bits that have none. */
static uint64_t join_flags(dumpi_kind kind, uint64_t bits, dumpi_name_space *space) {
    space->text[0] = '\0';
    for (unsigned position = 0; position < 32; position++) {
        const constant *flag = bits >> position & 1 ? constant_of(kind, INT64_C(1) << position) : NULL;
        if (flag && flag->name) {
            append_flag(space, flag->name);
            bits &= ~(UINT64_C(1) << position);
        }
    }
    return bits;
}

const char *dumpi_trace_value_name(const dumpi_trace *trace, dumpi_kind kind, int64_t value,
                                   dumpi_name_space *space) {
    if ((unsigned)kind >= DUMPI_KIND_LIMIT)
        return NULL;
    const constant *found = constant_of(kind, value);
    if (found)
        return found->newer && trace && trace->info.flags & DUMPI_TRACE_CLASSIC_VALUES ? NULL : found->name;
    if (kind_info_of(kind)->form != FORM_FLAGS)
        return NULL;
    uint64_t unnamed = join_flags(kind, (uint64_t)value, space);
    if (!space->text[0])
        return NULL;
    if (unnamed) {
        char number[sizeof "0x" + 16];
        snprintf(number, sizeof number, "0x%" PRIx64, unnamed);
        append_flag(space, number);
    }
    return space->text;
}

const char *dumpi_stored_value_text(dumpi_kind kind, int64_t stored, dumpi_name_space *space) {
    if ((unsigned)kind >= DUMPI_KIND_LIMIT)
        return NULL;
    const kind_info *about = kind_info_of(kind);
    int64_t value = kind == DUMPI_KIND_AMODE ? wire_widen(WIRE_AMODE, stored) : stored;
    if (value < 0 && (kind == DUMPI_KIND_INFO || kind == DUMPI_KIND_ERRHANDLER))
        value = 0;
    const constant *found = constant_of(kind, value);
    if (found && found->classic_text)
        return found->classic_text;
    if (about->form == FORM_FLAGS && value && !join_flags(kind, (uint64_t)value, space))
        return space->text;
    return about->classic_other;
}
