/* Adding up the parts of a profile. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_SUMS_H
#define DUMPI_ANALYSIS_STATS_PROFILE_SUMS_H

#include "analysis/stats/profile.h"
#include "lib/measure.h"

static inline void sums_add(profile_sums *sums, const profile_sums *more) {
    sums->count += more->count;
    add_to(&sums->time_ns, more->time_ns);
    add_to(&sums->cpu_ns, more->cpu_ns);
    add_to(&sums->bytes_sent, more->bytes_sent);
    add_to(&sums->bytes_received, more->bytes_received);
    add_to(&sums->bytes_read, more->bytes_read);
    add_to(&sums->bytes_written, more->bytes_written);
    sums->unsized += more->unsized;
    sums->at_most += more->at_most;
}

static inline profile_spread spread_of(uint32_t rank, int64_t value) {
    return (profile_spread){.min = value, .max = value, .min_rank = rank, .max_rank = rank};
}

void spread_merge(profile_spread *spread, profile_spread more);

/* NULL if there is none of that name. */
profile_counter *counters_find(const profile_counters *list, const char *name);
void counters_add(profile_counters *list, const profile_counters *more);
void counters_free(profile_counters *list);

/* Adds to `group` another of the same name, but leaves its spread and ranks alone. */
void group_add(profile_group *group, const profile_group *more);
void group_free(profile_group *group);

/* The group of `part` with the name and signature of `like`, which is added with no ranks if it is new. */
profile_group *group_like(profile *part, profile_axis axis, const profile_group *like);

#endif
