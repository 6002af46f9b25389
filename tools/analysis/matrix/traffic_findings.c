#include "analysis/matrix/traffic.h"

#include "lib/units.h"

const char *traffic_reach_text(traffic_reach reach) {
    static const char *const texts[] = {"to the rank itself", "within a NUMA node", "within a host",
                                        "between hosts", "to or from an unknown host"};
    return texts[reach];
}

const char *traffic_kind_text(traffic_kind kind) {
    static const char *const texts[] = {"point-to-point", "collective", "one-sided"};
    return texts[kind];
}

/* ---- Findings ---- */

static void find_total(traffic *result, const run_input *in) {
    const traffic_sums *all = &result->all;
    const uint32_t losses = DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_ABSENT |
                            DUMPI_DOUBT_IMPORTED | DUMPI_DOUBT_NO_ARGUMENTS;
    output text = output_in_memory(), kinds = output_in_memory();
    for (traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
        if (all->messages ? result->by_kind[kind].messages > 0 : result->kinds >> kind & 1)
            output_printf(&kinds, "%s%s",
                          !output_length(&kinds) ? ""
                          : all->messages        ? " and "
                                                 : " or ",
                          traffic_kind_text(kind));
    if (all->messages) {
        output_printf(&text, "%s %s message%s ", units_count(all->messages).text, output_string(&kinds),
                      units_plural(all->messages));
        if (result->unsized && !all->bytes)
            output_text(&text, "of unknown size");
        else
            output_printf(&text, "with %s%s", result->unsized ? "at least " : "",
                          units_bytes((uint64_t)all->bytes).text);
        output_printf(&text, " went between %s pair%s of ranks", units_count(result->edges.count).text,
                      units_plural(result->edges.count));
    } else if (result->opaque || result->unsized || result->unknown_peer.messages ||
               caveats_doubts_with_totals(in) & losses) {
        output_printf(&text, "the trace does not tell of any %s message between ranks",
                      output_string(&kinds));
    } else {
        output_printf(&text, "there is no %s message", output_string(&kinds));
    }
    words_take(&result->findings, output_release(&text));
    output_free(&kinds);
}

static void find_heaviest(traffic *result) {
    traffic_edge heaviest[2];
    traffic_heaviest(result, traffic_has_more_bytes, heaviest, 1);
    if (result->edges.count > 1 &&
        heaviest->sums.bytes / 2 > result->all.bytes / (int64_t)result->edges.count)
        words_take(&result->findings,
                   memory_printf("most goes from rank %u to rank %u: %s, or %s of the bytes", heaviest->from,
                                 heaviest->to, units_bytes((uint64_t)heaviest->sums.bytes).text,
                                 units_share(heaviest->sums.bytes, result->all.bytes).text));
}

void traffic_add_findings(traffic *result, const run_input *in) {
    find_total(result, in);
    find_heaviest(result);
    int64_t far = result->by_reach[TRAFFIC_NETWORK].bytes;
    if (far > 0)
        words_take(&result->findings, memory_printf("%s of the bytes go between hosts",
                                                    units_share(far, result->all.bytes).text));
}

/* ---- Caveats ---- */

static void add_placement_caveat(traffic *result) {
    bool lacks_numa = false;
    for (size_t i = 0; i < result->locations.count; i++)
        lacks_numa |= !result->locations.items[i].has_placement;
    if (lacks_numa && result->by_reach[TRAFFIC_HOST].messages)
        caveats_add(&result->caveats, "no-placement",
                    "the trace does not say where on its host a rank ran, so NUMA nodes are not told apart");
}

static void add_other_traffic_caveats(traffic *result) {
    int64_t one_sided = result->left_out[TRAFFIC_ONE_SIDED].bytes;
    if (one_sided > result->all.bytes)
        caveats_add(&result->caveats, "other-traffic",
                    "more than all this, %s, moves in one-sided transfers; --traffic one-sided shows those",
                    units_bytes((uint64_t)one_sided).text);
    if (result->files.bytes > result->all.bytes)
        caveats_add(&result->caveats, "other-traffic",
                    "more than all this, %s, goes to or from files; 'dumpi stats --by rank' shows whose",
                    units_bytes((uint64_t)result->files.bytes).text);
}

void traffic_add_caveats(traffic *result, const run_input *in) {
    static const consequence consequences[] = {
        {DUMPI_DOUBT_ABSENT, "what it sent is missing"},
        {DUMPI_DOUBT_FILTERED, "messages may be missing"},
        {DUMPI_DOUBT_DAMAGED, "messages may be missing"},
        {DUMPI_DOUBT_DROPPED, "each rank's figures are of its own last stretch"},
        {DUMPI_DOUBT_ENDED, "some of the last messages may not have arrived"},
        {DUMPI_DOUBT_NEW_CALLS, "what such calls sent is missing"},
        {DUMPI_DOUBT_IMPORTED, "messages may be missing"},
        {DUMPI_DOUBT_NO_ARGUMENTS, "its messages are unknown"},
        CONSEQUENCE_IN_PLACE,
        {0}};
    caveats_add_doubts_with_totals(&result->caveats, in, consequences);
    caveats_add_count(&result->caveats, "no-arguments", "the trace does not say what ", result->opaque,
                      "call", " sent, or to whom");
    caveats_add_unsized(&result->caveats, result->unsized);
    if (result->unknown_peer.messages)
        caveats_add(
            &result->caveats, "no-peers", "%s message%s with %s went to another job or to an unknown rank",
            units_count(result->unknown_peer.messages).text, units_plural(result->unknown_peer.messages),
            units_bytes((uint64_t)result->unknown_peer.bytes).text);
    add_other_traffic_caveats(result);
    add_placement_caveat(result);
}
