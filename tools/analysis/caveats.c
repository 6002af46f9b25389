#include "analysis/caveats.h"

#include "lib/message.h"
#include "lib/units.h"
#include <stdlib.h>

void caveats_add(caveats *list, const char *id, const char *format, ...) {
    va_list args;
    va_start(args, format);
    *ARRAY_ADD(*list) = (caveat){id, memory_vprintf(format, args)};
    va_end(args);
}

void caveats_add_count(caveats *list, const char *id, const char *before, uint64_t count, const char *noun,
                       const char *after) {
    if (count)
        caveats_add(list, id, "%s%s %s%s%s", before, units_count(count).text, noun, units_plural(count),
                    after);
}

void caveats_free(caveats *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].text);
    free(list->items);
    *list = (caveats){0};
}

static const char *id_of(dumpi_doubt doubt) {
    switch (doubt) {
    case DUMPI_DOUBT_ABSENT:
        return "missing-ranks";
    case DUMPI_DOUBT_FILTERED:
        return "filtered";
    case DUMPI_DOUBT_DROPPED:
        return "flight-recorder";
    case DUMPI_DOUBT_DAMAGED:
        return "damaged";
    case DUMPI_DOUBT_ENDED:
        return "unfinished";
    case DUMPI_DOUBT_NEW_CALLS:
        return "sst-dumpi";
    case DUMPI_DOUBT_IMPORTED:
    case DUMPI_DOUBT_NO_ARGUMENTS:
    case DUMPI_DOUBT_IN_PLACE:
    case DUMPI_DOUBT_REGIONS:
        return "imported";
    default:
        return "unknown";
    }
}

static ranges ranks_under(const run_input *in, dumpi_doubt doubt) {
    ranges found = {0};
    for (size_t i = 0; i < in->rank_count; i++)
        if (dumpi_atlas_doubts(in->atlas, (int32_t)in->ranks[i]) & doubt)
            ranges_add(&found, in->ranks[i]);
    if (doubt == DUMPI_DOUBT_ABSENT)
        ranges_add_all(&found, &in->missing);
    return found;
}

void caveats_add_doubts(caveats *list, const run_input *in, const consequence *consequences) {
    for (const consequence *next = consequences; next->doubt; next++) {
        ranges ranks = ranks_under(in, next->doubt);
        const char *id = id_of(next->doubt), *cause = dumpi_doubt_text(next->doubt);
        bool is_general = next->doubt != DUMPI_DOUBT_ABSENT && ranges_size(&ranks) == in->rank_count;
        if (is_general || (next->doubt == DUMPI_DOUBT_DAMAGED && in->failures)) {
            caveats_add(list, id, "%s, so %s", cause, next->text);
        } else if (ranks.count) {
            char *named = ranges_named("rank", &ranks);
            caveats_add(list, id, "%s (%s), so %s", cause, named, next->text);
            free(named);
        }
        ranges_free(&ranks);
    }
}

void findings_print(json *to, sheet_format format, const words *findings) {
    if (format == SHEET_JSON) {
        json_open(to, "findings", '[');
        for (size_t i = 0; i < findings->count; i++)
            json_text(to, NULL, findings->items[i]);
        json_close(to, ']');
    }
    for (size_t i = 0; format == SHEET_TEXT && i < findings->count; i++) {
        escape_plain(to->out, findings->items[i]);
        output_char(to->out, '\n');
    }
}

void caveats_print(json *to, sheet_format format, const caveats *list) {
    if (format == SHEET_JSON)
        json_open(to, "caveats", '[');
    if (format == SHEET_TEXT && list->count)
        output_text(to->out, "\nWhat this trace cannot tell\n");
    for (const caveat *next = list->items; list->count && next < list->items + list->count; next++) {
        if (format == SHEET_JSON) {
            json_open(to, NULL, '{');
            json_text(to, "id", next->id);
            json_text(to, "text", next->text);
            json_close(to, '}');
        } else if (format == SHEET_TEXT) {
            output_text(to->out, "- ");
            escape_plain(to->out, next->text);
            output_char(to->out, '\n');
        } else {
            message_say("%s", next->text);
        }
    }
    if (format == SHEET_JSON)
        json_close(to, ']');
}
