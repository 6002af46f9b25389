/* Adding up the parts of a profile. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_SUMS_H
#define DUMPI_ANALYSIS_STATS_PROFILE_SUMS_H

#include "analysis/stats/profile.h"
#include "lib/measure.h"

static inline void sums_add_lengths(profile_sums *sums, int64_t shortest_ns, int64_t longest_ns) {
    sums->longest_ns = greater(sums->longest_ns, longest_ns);
    if (~(uint64_t)shortest_ns > sums->shortest_inverted)
        sums->shortest_inverted = ~(uint64_t)shortest_ns;
}

/* -1 if no call has a duration. */
static inline int64_t sums_shortest_ns(const profile_sums *sums) {
    return (int64_t)~sums->shortest_inverted;
}

/* As sums_add(), for calls without their bytes. */
static inline void sums_add_times(profile_sums *sums, const profile_sums *more) {
    sums->count += more->count;
    add_to(&sums->time_ns, more->time_ns);
    add_to(&sums->cpu_ns, more->cpu_ns);
    add_to(&sums->before_ns, more->before_ns);
    sums_add_lengths(sums, sums_shortest_ns(more), more->longest_ns);
    if (more->worst.to_ns > more->worst.from_ns)
        sums->worst = moment_longer(sums->worst, more->worst);
}

static inline void sums_add(profile_sums *sums, const profile_sums *more) {
    sums_add_times(sums, more);
    add_to(&sums->bytes_sent, more->bytes_sent);
    add_to(&sums->bytes_received, more->bytes_received);
    add_to(&sums->bytes_read, more->bytes_read);
    add_to(&sums->bytes_written, more->bytes_written);
    sums->unsized += more->unsized;
    sums->at_most += more->at_most;
}

void spread_add(profile_spread *spread, uint32_t rank, int64_t value);

/* The entry of `part` for that function, which is added if it is new. */
static inline profile_call *call_entry(profile *part, const dumpi_signature *signature) {
    uint16_t *position = &part->call_positions[signature->label];
    if (!*position) {
        ARRAY_ADD(part->calls)->signature = signature;
        *position = (uint16_t)part->calls.count;
    }
    return &part->calls.items[*position - 1];
}

/* Adds the calls of `part`, whose lowest rank is `rank`. `first` is the lowest of `whole`, or NULL if it has
 * none. */
void calls_merge(profile *whole, const uint32_t *first, profile *part, uint32_t rank);
/* Adds the next higher rank to the totals, and takes over its counters. */
void rank_merge(profile *whole, const profile_rank *own);

/* NULL if there is none of that name. */
profile_counter *counters_find(const profile_counters *list, const char *name);
void counters_add(profile_counters *list, const profile_counters *more);
void counters_free(profile_counters *list);

/* Adds to `group` another of the same name, but leaves its spread alone. */
void group_add(profile_group *group, const profile_group *more);
void group_free(profile_group *group);

/* The group of `part` with the name and signature of `like`, which is added if it is new. */
profile_group *group_like(profile *part, profile_axis axis, const profile_group *like);
/* The same for a row by path. */
profile_group *path_entry(profile *part, uint32_t node, const dumpi_signature *signature);

#endif
