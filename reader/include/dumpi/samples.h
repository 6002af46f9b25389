/* Reads the samples of one rank that was recorded with `sampling enable`: where its threads were, about 1,000
 * times in each second that they ran. Only the program's own time between MPI calls is sampled, and only in
 * user space. docs/sampling.md says more.
 *
 * Structs in this header only ever grow at their end, and the library allocates them. */
#ifndef DUMPI_SAMPLES_H
#define DUMPI_SAMPLES_H

#include <dumpi/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dumpi_sample_flags {
    DUMPI_SAMPLE_SUMMED = 1, /**< several samples added up, as in a profile: `at_ns` is unknown, and 0 */
    DUMPI_SAMPLE_WORKER = 2  /**< of a thread that had made no MPI call: `thread` and `path` are 0 */
} dumpi_sample_flags;

typedef struct dumpi_sample {
    /** The instruction, in the traced process; see dumpi_trace_sampled_code(). It is 0 for time that a thread
     *  is known to have run, but not where. */
    uint64_t address;
    uint32_t thread; /**< as in calls */
    uint32_t path;   /**< the call path of that thread's next MPI call, as in calls; 0 if unknown */
    uint32_t flags;  /**< DUMPI_SAMPLE_* */
    uint32_t count;
    int64_t time_ns; /**< the CPU time that these samples stand for; never negative */
    int64_t at_ns;   /**< a wall time of the trace's view */
} dumpi_sample;

/** Where a sampled instruction came from. `code.file` is "" for one that lay in no program or library. */
typedef struct dumpi_sampled_code {
    dumpi_code_address code;
    uint64_t function; /**< the address at which its entry in the unwind tables starts, or 0 */
} dumpi_sampled_code;

/** Whether the rank was sampled, even if it ended before the first sample. */
DUMPI_API bool dumpi_trace_is_sampled(const dumpi_trace *trace);

/** Passes each sample to `visit`: first the single ones, each thread's in the order of time, and then the
 *  summed ones, among which an address, thread and path may recur. A sample lives until `visit` returns. The
 *  position of dumpi_trace_next() stays. On DUMPI_EDAMAGED some samples may have been passed. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_each_sample(const dumpi_trace *trace,
                                                              void (*visit)(void *context,
                                                                            const dumpi_sample *sample),
                                                              void *context, dumpi_error *err);

/** What is known of the code at a sample's address. NULL for any other address, or without memory. */
DUMPI_API const dumpi_sampled_code *dumpi_trace_sampled_code(const dumpi_trace *trace, uint64_t address);

/** The same for each sampled address in rising order, from `index` 0 until the result is NULL. */
DUMPI_API const dumpi_sampled_code *dumpi_trace_sampled_code_at(const dumpi_trace *trace, size_t index);

/** The logs of addresses and of single samples as the file stores them, for a copy of it; docs/format.md
 *  describes the bytes. The second lives until the next use of that function. */
DUMPI_API const void *dumpi_trace_stored_sample_addresses(const dumpi_trace *trace, size_t *length);
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_stored_samples(dumpi_trace *trace, const void **bytes,
                                                                 size_t *length, dumpi_error *err);

#ifdef __cplusplus
}
#endif
#endif
