/* What is recorded at the moment: the settings, as the program has changed them since. */
#ifndef DUMPI_RECORDER_FILTER_H
#define DUMPI_RECORDER_FILTER_H

#include "codec/layout.h"
#include "support/basics.h"
#include <dumpi/common/settings.h>

typedef struct filter_state {
    _Atomic uint8_t calls[DUMPI_LABEL_LIMIT]; /* a dumpi_setting for each label */
    _Atomic uint8_t pauses;                   /* PAUSED_* */
    _Atomic uint8_t statuses;                 /* a dumpi_setting */
    _Atomic bool pmpi, counts_watched;
} filter_state;

enum { PAUSED_BY_PROGRAM = 1 << 0, PAUSED_FOR_GOOD = 1 << 1 };

extern INTERNAL filter_state filter;

static inline bool filter_admits(unsigned label) {
    return PEEK(filter.calls[label]) != DUMPI_DISABLE && !PEEK(filter.pauses);
}

/* Once, after the settings are loaded. */
void filter_start(void);
void filter_pause(uint8_t reason, bool paused);
void filter_set_statuses(dumpi_setting setting);

/* The DUMPI_HAS_ bits of a record, counters aside. */
uint8_t filter_mask(void);
/* `statuses success` shows in the mask, as in sst-dumpi's files. A poll that found nothing then has no field
 * for a status. */
static inline uint8_t filter_mask_of(uint8_t mask, bool found_nothing) {
    return found_nothing && (mask & DUMPI_HAS_STATUSES) == DUMPI_SUCCESS ? mask & (uint8_t)~DUMPI_HAS_STATUSES
                                                                         : mask;
}

/* Whether the quick path can do all that is asked for. */
bool filter_is_plain(void);

/* The calls made, by classic label and then in total. From now on filter_count() keeps them up to date. */
const uint32_t *filter_watch_counts(void);
void filter_count(unsigned label);

#endif
