#include "resolve/atlas/losses.h"

#include "container/format.h"
#include "trace/trace.h"
#include <stdlib.h>
#include <string.h>

static size_t label_total(const dumpi_trace *trace) {
    return trace->counts.length / sizeof(label_count);
}

static const label_count *label_at(const dumpi_trace *trace, size_t index) {
    return (const label_count *)(const void *)trace->counts.bytes + index;
}

/* Calls that only the totals after the last single call have leave no gap among those. */
static uint64_t held_of(const dumpi_trace *trace, const label_count *counted) {
    return counted->count.in_body + counted->count.in_extension + counted->count.folded +
           (dumpi_totals_follow_calls(trace->info.totals) ? dumpi_trace_calls_summed(trace, counted->label)
                                                          : 0);
}

void losses_note_held(const dumpi_trace *trace, label_set *held) {
    for (size_t i = 0; i < label_total(trace); i++) {
        unsigned label = label_at(trace, i)->label;
        if (label < DUMPI_LABEL_LIMIT && held_of(trace, label_at(trace, i)))
            held->bits[label / 64] |= UINT64_C(1) << label % 64;
    }
}

static void note_filtered(losses *lost, const dumpi_signature *signature, const call_meaning *meaning,
                          const label_set *held) {
    const uint32_t doubt = DUMPI_DOUBT_FILTERED;
    switch (meaning->action) {
    case ACTION_MESSAGE:
        lost->messages[DUMPI_OUTWARD] |= meaning->dest != NO_PARAM ? doubt : 0;
        lost->messages[DUMPI_INWARD] |= meaning->source != NO_PARAM ? doubt : 0;
        break;
    case ACTION_PROBE:
        if (meaning->message == NO_PARAM)
            return;
        lost->messages[DUMPI_INWARD] |= doubt;
        break;
    case ACTION_START:
        lost->messages[DUMPI_OUTWARD] |= doubt;
        lost->messages[DUMPI_INWARD] |= doubt;
        break;
    case ACTION_MATCHED_RECEIVE:
    case ACTION_COMPLETE:
    case ACTION_FREE_REQUEST:
        lost->completions |= doubt;
        break;
    case ACTION_COLLECTIVE:
        if (held->bits[signature->label / 64] >> signature->label % 64 & 1 &&
            signature->flags & DUMPI_SIGNATURE_COLLECTIVE)
            lost->collectives |= doubt;
        lost->epochs |= signature->role == DUMPI_ROLE_EPOCH ? doubt : 0;
        break;
    case ACTION_EPOCH:
        lost->epochs |= doubt;
        break;
    case ACTION_TRANSFER:
        break;
    default:
        return;
    }
    lost->all |= doubt;
}

static bool totals_lack_calls(const dumpi_trace *trace) {
    buffer unreturned = {0};
    bool lacks = false, has_searched = false;
    for (size_t i = 0; i < label_total(trace) && !lacks; i++) {
        unsigned label = label_at(trace, i)->label;
        if (!has_searched && counts_lacking_with_totals(trace, label, &unreturned)) {
            has_searched = true;
            lacks = !summed_find_unreturned(trace, &unreturned);
        }
        lacks |= counts_lacking_with_totals(trace, label, &unreturned) > 0;
    }
    buffer_free(&unreturned);
    return lacks;
}

static bool has_asked_for_filter(const dumpi_trace *trace) {
    static const char prefix[] = "setting.MPI_";
    for (size_t i = 0; i < trace->info.property_count; i++)
        if (strncasecmp(trace->info.properties[i].name, prefix, strlen(prefix)) == 0)
            return true;
    return dumpi_trace_calls_made(trace, DUMPI_CALL_Pcontrol) > 0;
}

/* The calls that a full disk has cost come after all single ones. After the flight recorder, only its totals
 * or the sum of the counts tell a filter from the dropped start. */
static bool may_be_filtered(const dumpi_trace *trace) {
    if (trace->info.totals == DUMPI_TOTALS_AFTER_FULL_DISK)
        return has_asked_for_filter(trace);
    if (!(trace->info.flags & DUMPI_TRACE_START_DROPPED))
        return true;
    if (trace->info.totals == DUMPI_TOTALS_BESIDE_RING)
        return totals_lack_calls(trace);
    uint64_t made = 0;
    for (size_t i = 0; i < label_total(trace); i++)
        made += label_at(trace, i)->count.called;
    return made > trace->info.first_call + (uint64_t)trace->info.calls;
}

static bool has_ended_well(const dumpi_trace *trace) {
    const char *how = dumpi_trace_property(trace, "ending");
    if (dumpi_totals_follow_calls(trace->info.totals))
        return false;
    if (how)
        return strcmp(how, "finalize") == 0;
    return trace->info.state == DUMPI_TRACE_FINISHED && dumpi_trace_calls_made(trace, DUMPI_CALL_Finalize);
}

static uint32_t if_listed(const char *list, const char *word, uint32_t doubt) {
    return strstr(list, word) ? doubt : 0;
}

/* `lacks` lists what the source of an import did not tell. */
static void note_import(losses *lost, const char *lacks) {
    const uint32_t vague = DUMPI_DOUBT_IMPORTED;
    uint32_t anything = if_listed(lacks, "arguments", DUMPI_DOUBT_NO_ARGUMENTS) |
                        if_listed(lacks, "start", DUMPI_DOUBT_DROPPED) |
                        if_listed(lacks, "events", DUMPI_DOUBT_DAMAGED);
    uint32_t halves = if_listed(lacks, "halves", DUMPI_DOUBT_FILTERED);
    lost->messages[DUMPI_OUTWARD] |= anything | halves | if_listed(lacks, "sends", vague);
    lost->messages[DUMPI_INWARD] |= anything | halves | if_listed(lacks, "receives", vague);
    lost->completions |= anything | halves | if_listed(lacks, "completions", vague);
    lost->collectives |= anything | if_listed(lacks, "members", DUMPI_DOUBT_FILTERED);
    lost->guesses =
        if_listed(lacks, "in-place", DUMPI_DOUBT_IN_PLACE) | if_listed(lacks, "leaves", DUMPI_DOUBT_REGIONS);
    lost->all |= lost->messages[DUMPI_OUTWARD] | lost->messages[DUMPI_INWARD] | lost->completions |
                 if_listed(lacks, "collectives", vague) | if_listed(lacks, "vectors", vague) |
                 if_listed(lacks, "clocks", DUMPI_DOUBT_CLOCKS) |
                 if_listed(lacks, "pauses", DUMPI_DOUBT_FILTERED);
}

losses losses_of(const dumpi_trace *trace, const call_meaning *meanings, const label_set *held) {
    const dumpi_trace_info *info = &trace->info;
    bool uncounted = !label_total(trace), filters = may_be_filtered(trace);
    uint16_t defined =
        dumpi_trace_property(trace, PROPERTY_DEFINES_REQUESTS) ? DUMPI_SIGNATURE_PERSISTENT : 0;
    losses lost = {.may_cancel = uncounted, .may_use_groups = uncounted, .may_use_neighbours = uncounted};
    for (size_t i = 0; i < label_total(trace); i++) {
        const label_count *counted = label_at(trace, i);
        const dumpi_signature *signature = signature_of_label(counted->label);
        if (!signature)
            continue;
        const call_meaning *meaning = &meanings[counted->label];
        uint64_t kept = held_of(trace, counted);
        lost.may_cancel |= meaning->action == ACTION_CANCEL;
        lost.may_use_groups |= meaning->action == ACTION_EPOCH && meaning->group != NO_PARAM;
        lost.may_use_neighbours |= signature->role == DUMPI_ROLE_NEIGHBOR;
        if (meaning->poll != NO_PARAM && filters && counted->count.called > kept) {
            lost.unseen_polls += counted->count.called - kept;
            lost.hides_probes |= meaning->action == ACTION_PROBE && !kept;
        }
        /* A filter may keep only the polls that succeed. */
        bool lacks = meaning->poll == NO_PARAM ? counted->count.called > kept : !kept;
        if (lacks && filters && !(meaning->action == ACTION_MESSAGE && signature->flags & defined))
            note_filtered(&lost, signature, meaning, held);
    }
    const char *guessed = dumpi_trace_property(trace, PROPERTY_GUESSED_REQUESTS);
    lost.highest_guessed_request = guessed ? strtoll(guessed, NULL, 10) : 0;
    const char *import_lacks = dumpi_trace_property(trace, PROPERTY_LACKS);
    if (import_lacks)
        note_import(&lost, import_lacks);
    lost.all |= info->flags & DUMPI_TRACE_START_DROPPED ? DUMPI_DOUBT_DROPPED : 0;
    lost.all |= info->flags & DUMPI_TRACE_CLASSIC_VALUES ? DUMPI_DOUBT_NEW_CALLS : 0;
    lost.all |= has_ended_well(trace) ? 0 : DUMPI_DOUBT_ENDED;
    return lost;
}
