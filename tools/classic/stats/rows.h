/* One rank's rows in dumpistats' tables. */
#ifndef DUMPI_CLASSIC_STATS_ROWS_H
#define DUMPI_CLASSIC_STATS_ROWS_H

#include "classic/stats/bins.h"
#include "classic/stats/columns.h"
#include "pass/reader.h"

typedef struct layout {
    ARRAY_OF(bin) bins;
    columns sums;
} layout;

typedef struct row {
    size_t bin;
    int64_t number; /* of the table, among those of its bin */
    int64_t intervals, first_ns, last_ns, active_ns;
    int64_t *cells;

    bool is_open; /* an interval is under way, with this start and with these meters at its last exit */
    int64_t open_ns, *meters;
} row;

typedef struct rank_rows {
    uint32_t rank;
    int64_t landmarks[LANDMARKS];
    ARRAY_OF(row) list;
} rank_rows;

/* Fills the piece's result, a rank_rows. */
void rows_read(const layout *plan, loop_piece *piece);
void rows_free(void *result);

#endif
