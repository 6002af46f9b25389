/* Reads the totals of one rank: all that a profile consists of, and what a trace has beside its single calls
 * after the flight recorder, `max_size` or a full disk. `totals` in dumpi_trace_info says which calls they
 * cover. docs/reader.md has an example.
 *
 * Totals never change, so any number of threads may use them. Structs in this header only ever grow at their
 * end, and the library allocates them, unless their comment says otherwise. They live as long as the totals.
 * No count, time or size is negative. Times that the setting `timestamp` has turned off are 0. */
#ifndef DUMPI_TOTALS_H
#define DUMPI_TOTALS_H

#include <dumpi/resolve.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dumpi_totals dumpi_totals;

/** Adds up the totals of a trace, which are empty if it has none. The trace keeps its position, and must
 *  outlive them. DUMPI_EDAMAGED if they contradict the file, as by naming a rank beyond the job. The caller
 *  releases `*out` with dumpi_totals_close(). */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_totals_open(const dumpi_trace *trace, dumpi_totals **out,
                                                        dumpi_error *err);

/** Accepts NULL. */
DUMPI_API void dumpi_totals_close(dumpi_totals *totals);

/** DUMPI_HAS_WALL_TIME and DUMPI_HAS_CPU_TIME, for the times that the totals have. */
DUMPI_API unsigned dumpi_totals_mask(const dumpi_totals *totals);

/** How many calls with this label were made, and are neither in the totals, nor in a record or fold that
 *  those do not cover, nor among the unreturned calls. */
DUMPI_API uint64_t dumpi_totals_calls_lacking(const dumpi_totals *totals, unsigned label);

/* ---- By function and path ---- */

typedef enum dumpi_size_kind {
    DUMPI_SIZES_OF_MESSAGES,    /**< as sent */
    DUMPI_SIZES_OF_COLLECTIVES, /**< what the rank puts into each; those that send nothing are left out */
    DUMPI_SIZES_OF_TRANSFERS,   /**< one-sided, in both directions together */
    DUMPI_SIZES_OF_READS,
    DUMPI_SIZES_OF_WRITES
} dumpi_size_kind;

/** In place of `bits`, for operations whose size is unknown. */
enum { DUMPI_SIZE_UNKNOWN = 64 };

/** The operations of one kind whose size needs `bits` bits: 0 for empty ones, and k for those from 2^(k-1) to
 *  2^k - 1 bytes. This struct never grows. */
typedef struct dumpi_size_class {
    dumpi_size_kind kind;
    uint32_t bits;
    uint64_t count;
    int64_t bytes;
} dumpi_size_class;

/** How much a counter rose inside calls, and between each and the one before. This struct never grows. */
typedef struct dumpi_counter_sum {
    size_t counter; /**< its place in `counter_names` */
    int64_t inside, before;
} dumpi_counter_sum;

/** The calls of one function from one path. Bytes count for the call that starts the transfer, so a row may
 *  have bytes and no calls. */
typedef struct dumpi_total_row {
    const dumpi_signature *signature;
    uint64_t site; /**< as in dumpi_call */
    uint32_t path;

    uint64_t count;
    /** Those of them that found nothing, that returned an error, that were made inside another call, and that
     *  were left by longjmp() or an exception and so have no time. */
    uint64_t failed_polls, errors, nested, left;
    int64_t time_ns, cpu_ns;
    int64_t nested_ns, nested_cpu_ns; /**< the parts of those that lie within other calls */
    int64_t shortest_ns, longest_ns;  /**< of one call that was not left */

    /** The sums of `gap_ns` and `cpu_gap_ns` in dumpi_event, without the time in which recording was off. */
    int64_t before_ns, before_cpu_ns;
    /** The time off the CPU in those gaps: in the ones that used next to none, and in the others. */
    int64_t asleep_ns, off_cpu_ns;

    int64_t bytes_sent, bytes_received, bytes_read, bytes_written;
    uint64_t unsized; /**< operations whose bytes are unknown, and count as 0 */
    uint64_t at_most; /**< receives that count with the room in their buffer */
    size_t size_count;
    const dumpi_size_class *sizes; /**< by kind and rising size */
    size_t counter_count;
    const dumpi_counter_sum *counters; /**< those that rose */
} dumpi_total_row;

/** The rows by rising label and path, from `index` 0; then NULL. */
DUMPI_API const dumpi_total_row *dumpi_totals_row_at(const dumpi_totals *totals, size_t index);

/** The calls that threads were in when the process died or was looked at, from `index` 0; then NULL. They are
 *  in no row's count and in no thread's, but what they send is in the rows and goes to the peers.
 *  dumpi_trace_next() gives them last, with their arguments. */
DUMPI_API const dumpi_call_mark *dumpi_totals_unreturned_at(const dumpi_totals *totals, size_t index);

/* ---- By peer ---- */

typedef enum dumpi_peer_kind {
    DUMPI_PEER_SENT,   /**< point-to-point messages */
    DUMPI_PEER_SHARED, /**< blocks of collectives by MPI's definition, without empty ones and the rank's own
                        */
    DUMPI_PEER_PUT,    /**< one-sided data that go to the peer */
    DUMPI_PEER_GOT     /**< and those that come from it */
} dumpi_peer_kind;

/** It lives until the handler returns. */
typedef struct dumpi_peer_total {
    const dumpi_signature *signature; /**< of the calls that started the traffic */
    int32_t peer;                     /**< in the world, or DUMPI_RANK_UNKNOWN, as for one of another job */
    uint64_t messages;
    int64_t bytes;
} dumpi_peer_total;

typedef void (*dumpi_peer_handler)(void *context, const dumpi_peer_total *total);

/** Passes all traffic of one kind to `handler`, in no order. A function and peer may come several times. A
 *  collective is stored once for its whole communicator, so DUMPI_PEER_SHARED takes time in proportion to the
 *  job. It fails with DUMPI_EFORMAT, before it passes any, if there would be over 2^28. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_totals_each_peer(const dumpi_totals *totals, dumpi_peer_kind kind,
                                                             dumpi_peer_handler handler, void *context,
                                                             dumpi_error *err);

/* ---- By thread and time ---- */

/** Moments, here and below, are wall times of the trace's view; for the stored view, of the local one. */
typedef struct dumpi_total_thread {
    uint32_t thread;
    uint64_t calls;
    int64_t start_ns, end_ns; /**< when its first call began and its last returned */
    int64_t time_ns;          /**< in its outermost calls */
    int64_t bytes_sent;
    int64_t idle_ns, doubtful_ns, polling_cpu_ns; /**< between failed polls, as in dumpi_polling */
    int64_t paused_ns;                            /**< between calls, with recording off */
} dumpi_total_thread;

/** The threads that completed a call, by rising number, from `index` 0; then NULL. */
DUMPI_API const dumpi_total_thread *dumpi_totals_thread_at(const dumpi_totals *totals, size_t index);

/** The sums of some threads up to a moment. This struct never grows. */
typedef struct dumpi_total_sample {
    int64_t at_ns;
    uint64_t calls;
    int64_t time_ns;    /**< in outermost calls */
    int64_t polling_ns; /**< between failed polls, idle or doubtful */
    int64_t bytes_sent;
} dumpi_total_sample;

/** The course of one thread, or of several that did not live at the same time. */
typedef struct dumpi_total_series {
    /** By rising time, and no sum ever falls. The first is all 0, and the last has the threads' totals. */
    const dumpi_total_sample *samples;
    size_t sample_count; /**< at least 2 */
} dumpi_total_series;

/** From `index` 0; then NULL. There is none without wall times. */
DUMPI_API const dumpi_total_series *dumpi_totals_series_at(const dumpi_totals *totals, size_t index);

/** The sums of all series up to `at_ns`, taking each to rise evenly between its samples. */
DUMPI_API dumpi_total_sample dumpi_totals_until(const dumpi_totals *totals, int64_t at_ns);

#ifdef __cplusplus
}
#endif
#endif
