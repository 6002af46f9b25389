#include "analysis/caveats.h"

#include "lib/message.h"
#include "lib/units.h"
#include "pass/single_calls.h"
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

/* Single calls that end where totals begin have a caveat of their own. */
static uint32_t doubts_of(const run_input *in, uint32_t rank, bool adds_totals) {
    uint32_t doubts = dumpi_atlas_doubts(in->atlas, (int32_t)rank);
    if (adds_totals && ranges_contain(&in->totals.ranks[DUMPI_TOTALS_BESIDE_RING], rank))
        doubts &= ~(uint32_t)DUMPI_DOUBT_DROPPED;
    for (dumpi_totals_kind kind = 0; kind < TOTALS_KINDS; kind++)
        if (dumpi_totals_follow_calls(kind) && ranges_contain(&in->totals.ranks[kind], rank) &&
            (!adds_totals || ranges_contain(&in->totals.finalized, rank)))
            doubts &= ~(uint32_t)DUMPI_DOUBT_ENDED;
    return doubts;
}

uint32_t caveats_doubts_with_totals(const run_input *in) {
    uint32_t doubts =
        dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY) & ~(uint32_t)(DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_ENDED);
    for (size_t i = 0; i < in->rank_count; i++)
        doubts |= doubts_of(in, in->ranks[i], !selection_by_time(&in->choice));
    return doubts;
}

static ranges ranks_under(const run_input *in, dumpi_doubt doubt, bool adds_totals) {
    ranges found = {0};
    for (size_t i = 0; i < in->rank_count; i++)
        if (doubts_of(in, in->ranks[i], adds_totals) & doubt)
            ranges_add(&found, in->ranks[i]);
    if (doubt == DUMPI_DOUBT_ABSENT)
        ranges_add_all(&found, &in->missing);
    return found;
}

void caveats_add_single_calls(caveats *list, const run_input *in, const char *effect) {
    words limits = single_calls_limits(in);
    for (size_t i = 0; i < limits.count; i++)
        caveats_add(list, "profile", "%s, so %s", limits.items[i], effect);
    words_free(&limits);
}

static void add_doubts(caveats *list, const run_input *in, const consequence *consequences,
                       bool adds_totals) {
    for (const consequence *next = consequences; next->doubt; next++) {
        if (next->doubt == DUMPI_DOUBT_ENDED && !adds_totals)
            caveats_add_single_calls(list, in, "the figures lack all that only the totals have");
        ranges ranks = ranks_under(in, next->doubt, adds_totals);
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

void caveats_add_doubts(caveats *list, const run_input *in, const consequence *consequences) {
    add_doubts(list, in, consequences, false);
}

void caveats_add_doubts_with_totals(caveats *list, const run_input *in, const consequence *consequences) {
    add_doubts(list, in, consequences, !selection_by_time(&in->choice));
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
