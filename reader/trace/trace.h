/* The inside of a dumpi_trace, and the steps that fill it. */
#ifndef DUMPI_TRACE_TRACE_H
#define DUMPI_TRACE_TRACE_H

#include "codec/usual_prefix.h"
#include "container/snapshot.h"
#include "file/classic_index.h"
#include "file/directory.h"
#include "stream/clock.h"
#include "stream/mender.h"
#include "stream/walk.h"
#include "stream/window.h"
#include "trace/path_table.h"
#include "trace/samples.h"
#include "trace/summed.h"

typedef struct label_count {
    unsigned label;
    call_count count;
    uint64_t summed; /* in the totals */
} label_count;

struct dumpi_trace {
    /* What each call needs comes first, so that it takes few lines of the cache. */
    record_span ahead;
    bool chunked; /* read by `walk`; else by `window` */
    bool mends, unwraps, corrects;
    expected_prefix expected;
    decoder decoder;
    walk walk;
    window window;
    mender mender;
    clock_model clock;

    dumpi_view view;
    dumpi_trace_info info;
    arena storage; /* of all that `info` points to */
    input bin, live;
    prologue head; /* for a file of sst-dumpi, what its header and counter labels say */
    buffer head_storage;
    classic_index index;
    directory directory;
    supply chunks;

    /* What dumpi_trace_is_past() has found out. */
    struct horizon {
        bool is_known;
        int64_t time_ns, sole_thread;
        uint64_t offset, entries_offset;
    } horizon;

    /* An unfinished trace. */
    snapshot *shot;
    input unflushed; /* the snapshot's memory */

    buffer properties, keyvals, names, addresses; /* arrays of the types in `info` */
    void **names_by_key;                          /* pointers into `names` */
    path_table paths;
    summed summed;
    trace_samples samples;
    buffer counts; /* of label_count, by rising label */
    buffer folded; /* the same from the facts, in their order */
    uint32_t footer[2][DUMPI_FOOTER_SLOTS];
    buffer type_sizes; /* of int32_t */
};

/* Leaves the next call in the decoder, neither mended nor on rank 0's clock. */
static inline dumpi_result trace_step(dumpi_trace *trace, dumpi_error *err) {
    return trace->chunked ? walk_step(&trace->walk, err) : window_step(&trace->window, err);
}

static inline bool trace_may_be_running(const dumpi_trace *trace) {
    return trace->info.state == DUMPI_TRACE_RUNNING || trace->info.state == DUMPI_TRACE_UNKNOWN;
}

/* Sets up the decoder, and ties the walk and the window to it. */
void trace_start_decoding(dumpi_trace *trace, int counter_count, bool stored);

/* As dumpi_trace_open(), without aligning clocks. With a `log`, damage is reported there, and opening goes on
 * where it can. */
dumpi_result trace_open(const char *path, dumpi_view view, const finding_log *log, dumpi_trace **out,
                        dumpi_error *err);

/* Before the first call: makes a trace one of `count` that are open at once, so that all of them together
 * need few descriptors and little memory. */
void trace_share_resources(dumpi_trace *trace, size_t count);

/* A second position in the same calls, at their start, with no definition handler. It is only for
 * dumpi_trace_next(), and is closed before the original. NULL without memory. */
dumpi_trace *trace_open_twin(const dumpi_trace *original);
void trace_close_twin(dumpi_trace *twin);
/* For one of many traces that is read in long turns: lets it take larger slices, which trace_end_turn()
 * frees. */
void trace_take_long_turns(dumpi_trace *trace);
void trace_end_turn(dumpi_trace *trace);

/* Prefetch for the next few calls. The second reads what the first fetches, so call it a while later. */
void trace_prefetch_state(const dumpi_trace *trace);
void trace_prefetch_records(const dumpi_trace *trace);

/* Makes the trace, and its twins, start at a checkpoint before the calls that return at or after `time_ns`.
 * Returns how many calls that leaves out. */
uint64_t trace_begin_at_checkpoint(dumpi_trace *trace, int64_t time_ns);

/* One for each kind of file. `err` is not NULL; all but the first follow the reading of the prologue. */
dumpi_result classic_file_open(dumpi_trace *trace, dumpi_error *err);
dumpi_result finished_file_open(dumpi_trace *trace, dumpi_error *err);
/* DUMPI_EBUSY if the running job overwrote too much meanwhile, so that another try is needed. */
dumpi_result live_file_open(dumpi_trace *trace, dumpi_error *err);

/* For a packed file of ours with no .live file. DUMPI_END if the plain file was cut before it was packed. */
dumpi_result packed_file_open(dumpi_trace *trace, dumpi_error *err);

/* Logs the damage to a packed file that reading its image does not meet. */
void packed_file_verify(const dumpi_trace *trace, dumpi_error *err);
/* True only if the chunk defines nothing, or nothing but datatypes. */
bool packed_file_lacks_definitions(const dumpi_trace *trace, size_t index);

/* Before the first call: has a dead job's last buffer read from the file, when it is needed. */
void live_file_spare_memory(dumpi_trace *trace);
/* Builds `type_sizes` from the definitions, as finishing would. */
dumpi_result live_file_find_type_sizes(dumpi_trace *trace, dumpi_error *err);

/* Whether finished_file_open() has verified the section of this name. */
bool finished_file_reads(const char *section_name);

/* Reads the content of a section, which starts at `offset`. */
typedef dumpi_result (*section_parser)(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err);
dumpi_result classic_parse_footer(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err);
dumpi_result classic_parse_sizes(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err);

/* Keeps a copy of one fact. */
dumpi_result facts_add(dumpi_trace *trace, const fact *item, dumpi_error *err);
/* Drops the facts that others replace, sorts, and puts the rest in `info`. */
dumpi_result facts_publish(dumpi_trace *trace, dumpi_error *err);
/* Reports damage to them, and returns DUMPI_EDAMAGED. */
#define facts_damaged(trace, ...) input_damaged(facts_input(trace), facts_offset(trace), __VA_ARGS__)
const input *facts_input(const dumpi_trace *trace);
uint64_t facts_offset(const dumpi_trace *trace);
/* Before the first call: gives a trace the clock that was worked out for it. */
dumpi_result facts_set_clock(dumpi_trace *trace, const clock_model *model, dumpi_error *err);

/* Labels must rise. */
void counts_add(dumpi_trace *trace, unsigned label, call_count count);
call_count counts_of(const dumpi_trace *trace, unsigned label);
/* Once all facts and counts are in. */
void counts_take_folded(dumpi_trace *trace);
/* After all counts_add(). It wraps, since a thread may take back what another has counted. */
void counts_add_summed(dumpi_trace *trace, unsigned label, uint64_t calls);
/* As dumpi_totals_calls_lacking(). `unreturned` is from summed_find_unreturned(). */
uint64_t counts_lacking_with_totals(const dumpi_trace *trace, unsigned label, const buffer *unreturned);
/* The classic footer that the counts imply. */
void counts_to_footer(const dumpi_trace *trace, uint32_t footer[2][DUMPI_FOOTER_SLOTS]);

#endif
