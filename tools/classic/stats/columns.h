/* dumpistats' columns: what is summed, over which calls. */
#ifndef DUMPI_CLASSIC_STATS_COLUMNS_H
#define DUMPI_CLASSIC_STATS_COLUMNS_H

#include "classic/stats/volume.h"
#include "lib/output.h"
#include "lib/words.h"

/* One option, which may stand for several columns. */
typedef struct column {
    char letter; /* the option's */
    const char *set;
    bool has_label[DUMPI_LABEL_LIMIT];
} column;

typedef struct columns {
    ARRAY_OF(column) list;
    uint32_t rank_count;
    words counters; /* in the order of their names */
} columns;

/* The clocks and counters are meters, which are read at a call's entry and exit. */
enum { METER_CPU, METER_WALL, METER_FIRST_COUNTER };

/* What one call adds, or the calls of one function in a fold. */
typedef struct sample {
    unsigned label; /* DUMPI_LABEL_LIMIT for a stretch that is no call */
    volume bytes;
    /* How far each meter rose in it; and since the exit before it, which is NULL for an interval's first. */
    const int64_t *within, *since;
    uint64_t folded; /* how many calls those are; 0 for one that is not folded */
} sample;

/* Prints the error if it returns false. */
bool columns_add(columns *all, char letter, const char *set);
void columns_free(columns *all);

bool columns_have(const columns *all, const char *letters);
size_t columns_cell_count(const columns *all);

void columns_sum(const columns *all, const sample *more, int64_t *cells);

/* The comments from column 6 on, and the ruler. */
void columns_print_heading(output *out, const columns *all);
void columns_print_cells(output *out, const columns *all, const int64_t *cells);
/* Right-aligned, with a space after it. */
void columns_print_cell(output *out, int width, int64_t value, bool is_time);

#endif
