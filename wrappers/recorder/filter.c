#include "recorder/filter.h"

#include "config/settings.h"
#include "recorder/counters.h"
#include "recorder/gate.h"
#include "recorder/sample_lanes.h"
#include "recorder/store.h"
#include <stdlib.h>

filter_state filter;

static _Atomic uint32_t watched_counts[CLASSIC_LABELS + 1];

void filter_start(void) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        POKE(filter.calls[label], configured.calls[label]);
    POKE(filter.statuses, (uint8_t)configured.statuses);
    POKE(filter.pmpi, configured.pmpi != 0);
}

void filter_pause(uint8_t reason, bool paused) {
    uint8_t before =
        paused ? atomic_fetch_or(&filter.pauses, reason) : atomic_fetch_and(&filter.pauses, (uint8_t)~reason);
    if (((before & reason) != 0) == paused)
        return;
    gate_renew();
    if (configured.samples && reason == PAUSED_BY_PROGRAM)
        sample_lanes_note_pause(paused);
}

void filter_set_statuses(dumpi_setting setting) {
    uint8_t wanted = setting == DUMPI_DISABLE || setting == DUMPI_SUCCESS ? (uint8_t)setting : DUMPI_ENABLE;
    if (atomic_exchange(&filter.statuses, wanted) != wanted)
        gate_renew();
}

uint8_t filter_mask(void) {
    return (uint8_t)(DUMPI_HAS_THREAD | configured.timestamps | PEEK(filter.statuses));
}

bool filter_is_plain(void) {
    return !PEEK(filter.pauses) && !PEEK(filter.counts_watched) && !counters_are_running() &&
           !(configured.debug & DEBUG_MPICALLS);
}

static void add_calls(unsigned label, uint32_t calls) {
    if (label < CLASSIC_LABELS && layout_of(label)) {
        atomic_fetch_add(&watched_counts[label], calls);
        atomic_fetch_add(&watched_counts[CLASSIC_LABELS], calls);
    }
}

const uint32_t *filter_watch_counts(void) {
    if (!atomic_exchange(&filter.counts_watched, true)) {
        gate_renew();
        uint64_t *called = store_call_counts();
        for (unsigned label = 0; called && label < CLASSIC_LABELS; label++)
            add_calls(label, (uint32_t)called[label]);
        free(called);
    }
    return (const uint32_t *)(uintptr_t)watched_counts;
}

void filter_count(unsigned label) {
    add_calls(label, 1);
}
