/* The profile of one rank. */
#ifndef DUMPI_ANALYSIS_STATS_PROFILE_RANK_H
#define DUMPI_ANALYSIS_STATS_PROFILE_RANK_H

#include "analysis/stats/isendrecv.h"
#include "analysis/stats/profile.h"
#include "lib/symbols.h"
#include "pass/reader.h"

/* Fills an empty part. */
void profile_read_rank(profile *part, reader *from, unsigned tables, const isendrecv_sizes *matched);

#endif
