/* A run as a sequence of entries with named fields, for the formats that keep everything: one entry for each
 * call, definition and fact. docs/convert.md lists them. */
#ifndef DUMPI_CONVERT_ENTRIES_H
#define DUMPI_CONVERT_ENTRIES_H

#include "convert/converter.h"
#include "pass/loop.h"

/* Entries other than calls have signatures too, with these labels. */
enum {
    ENTRY_RANK = DUMPI_LABEL_LIMIT,
    ENTRY_PROPERTY,
    ENTRY_KEYVAL,
    ENTRY_NAME,
    ENTRY_ADDRESS,
    ENTRY_UNRECORDED,
    ENTRY_TYPE_SIZES,
    ENTRY_OBJECT,
    ENTRY_FRAME,
    ENTRY_PATH,
    ENTRY_FOLDED,
    ENTRY_LABEL_LIMIT
};

/* What a call has beside its arguments. Each is present only where it says something. */
typedef enum entry_detail {
    DETAIL_CPU_START,
    DETAIL_CPU_END,
    DETAIL_COUNTERS,
    DETAIL_DEPTH,
    DETAIL_ERROR,
    DETAIL_ERROR_CODE,
    DETAIL_SITE, /* of a call with no path */
    DETAIL_UNFINISHED,
    DETAIL_MASK,  /* where it is not ENTRY_USUAL_MASK plus the bits for the CPU times and counters present */
    DETAIL_START, /* the true times, where the format cannot hold them */
    DETAIL_END,
    DETAIL_REGION,
    DETAIL_PATH,
    DETAIL_FOLDED, /* see `lays_out_folds` */
    DETAIL_COUNT
} entry_detail;

/* The fields of ENTRY_FOLDED. Those from FOLD_PATHS on are lists with an element for each part. */
typedef enum fold_field {
    FOLD_SPAN,
    FOLD_CPU_SPAN,
    FOLD_LONG_GAPS,
    FOLD_LONG_GAP,
    FOLD_LONG_GAP_CPU,
    FOLD_PATHS,
    FOLD_COUNTS,
    FOLD_TIMES,
    FOLD_CPU_TIMES,
    FOLD_LONGEST,
    FOLD_CALLS
} fold_field;

enum { ENTRY_USUAL_MASK = DUMPI_HAS_STATUSES | DUMPI_HAS_WALL_TIME | DUMPI_HAS_THREAD };

extern const dumpi_param entry_details[DETAIL_COUNT];
/* By label, less ENTRY_RANK. */
extern const dumpi_signature entry_signatures[ENTRY_LABEL_LIMIT - ENTRY_RANK];

typedef struct export_entry {
    const dumpi_signature *signature;
    const dumpi_value *args;
    uint32_t present, details_present; /* a bit for each argument and detail */
    dumpi_value details[DETAIL_COUNT];
    uint32_t rank, thread, depth;
    int64_t start_ns, end_ns; /* other entries than calls take their place from the next call */
    bool is_timed_call;
} export_entry;

static inline bool entry_is_call(const export_entry *item) {
    return item->signature->label < DUMPI_LABEL_LIMIT;
}

/* Makes the entry start no earlier than `floor_ns`, which is not negative, and end no earlier than it starts.
 * A call that has to move gets its true times as details. */
void entry_place(export_entry *item, int64_t floor_ns);

/* The time since 1970 from which the entries' times count; never negative. */
int64_t entries_epoch_ns(const dumpi_trace *trace);

/* `own` is `rank_size` bytes for each rank, zeroed at first. The first four are called on any thread. */
typedef struct entry_sink {
    size_t rank_size;
    /* The piece has the rank's part of the walk's output, and takes an error. */
    void (*begin_rank)(void *own, void *whole, loop_piece *piece);
    void (*put)(void *own, export_entry *item);
    /* So many calls are missing here, dropped by the flight recorder or lost to damage. */
    void (*lose)(void *own, uint64_t calls);
    void (*end_rank)(void *own);
    /* On the caller's thread, for each rank that has ended, in order. `release` follows even after a failure.
     * Both may be NULL. */
    void (*gather)(void *own, void *whole);
    void (*release)(void *own);
    bool is_quiet;               /* another walk follows, which reports damage */
    const sink_sharing *sharing; /* or NULL */
    bool lays_out_folds; /* it gets a call for each part, as on a timeline, in place of ENTRY_FOLDED */
} entry_sink;

/* Gives the entries of each selected rank: the ENTRY_RANK, the facts, then the calls as they returned, each
 * after its definitions and its fold. `out` may be NULL; a failed write to it is the caller's to report. */
bool entries_walk(conversion *job, const entry_sink *sink, void *whole, output *out);

#endif
