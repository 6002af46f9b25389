/* Reads traces: those of dumpi, finished or not, and those of every version of sst-dumpi, plain or packed.
 *
 * A dumpi_trace is one rank's file; a dumpi_run finds the files of all ranks. The library has no global
 * state: different objects may be used from different threads, and so may the const functions of one object.
 * Structs in this header only ever grow at their end, and the library allocates them. Unless a function says
 * otherwise, what it returns lives until its trace or run is closed. Texts come from the file as they are, so
 * escape them before they reach a terminal or a page. */
#ifndef DUMPI_READER_H
#define DUMPI_READER_H

#include <dumpi/call.h>

/* Saves a jump in each call of a function that takes only nanoseconds. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define DUMPI_NO_PLT __attribute__((noplt))
#else
#define DUMPI_NO_PLT
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- One rank's calls ---- */

typedef struct dumpi_trace dumpi_trace;

/** All views give the same calls with the same parameter indices; they differ in the values. */
typedef enum dumpi_view {
    /** What the program passed and got, with wall times on rank 0's clock. In a trace of sst-dumpi the faults
     *  that can be mended are mended, and arguments that it records wrongly are absent. */
    DUMPI_VIEW_TRUE,
    /** Classic records as sst-dumpi's reader gives them: the numbers on disk, a vector's length parameter
     *  overwritten by its real length, no error, site, path, fold or clock correction. Parameters without
     * DUMPI_PARAM_CLASSIC are absent; so are root-only fields and statuses without an entry, whose `number`
     * is 0. Calls with DUMPI_IS_EXTENDED, which sst-dumpi does not see, stand in their place with true
     * values. */
    DUMPI_VIEW_STORED,
    /** The true view on the rank's own clock. */
    DUMPI_VIEW_LOCAL
} dumpi_view;

/** Opens the .bin file at `path`, or the one beside the .live file at `path`, and changes neither. A job that
 *  still runs is seen as it stands at this moment. The trace holds one file descriptor, or two if it is
 *  unfinished. The caller releases `*out` with dumpi_trace_close(). */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_open(const char *path, dumpi_view view, dumpi_trace **out,
                                                       dumpi_error *err);

/** Accepts NULL. */
DUMPI_API void dumpi_trace_close(dumpi_trace *trace);

/** Gives the next call, in the order in which the calls returned; those that never did come last. `*out` and
 *  all that it points to live until the next use of this function. Other results:
 *  - DUMPI_END after the last call.
 *  - DUMPI_ECUT where a file that has lost its end can be read no further.
 *  - DUMPI_EDAMAGED where calls are lost to damage. A chunk's checksums are verified before any of its calls
 *    is given.
 *  After a failure the caller may go on: it gets the calls of the following chunk, or DUMPI_END. */
DUMPI_API DUMPI_MUST_USE DUMPI_NO_PLT dumpi_result dumpi_trace_next(dumpi_trace *trace,
                                                                    const dumpi_call **out, dumpi_error *err);

/** Goes back to before the first call. */
DUMPI_API void dumpi_trace_rewind(dumpi_trace *trace);

/** Goes to just before the call with this number. Calls count from 0 in the order of dumpi_trace_next(),
 *  including those that the flight recorder dropped. A number outside the trace leads to its start or end.
 *  Only the chunk or packet that holds the call is decoded, except in a plain file that is cut or is of
 *  sst-dumpi, which is read from its start. A definition handler gets at least the communicators, datatypes,
 *  windows and files that are alive at that point; dumpi_stream_open_at() also knows the pending requests.
 *  After a failure the caller may go on, as with dumpi_trace_next(). */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_seek_call(dumpi_trace *trace, uint64_t number,
                                                            dumpi_error *err);

/** The same for the first call that returned at or after `time_ns`, or that never did. That is a wall time of
 *  the trace's view; for the stored view, one of the local view. `*number`, if not NULL, gets the call's. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_seek_time(dumpi_trace *trace, int64_t time_ns,
                                                            uint64_t *number, dumpi_error *err);

/** For reading one file on several threads, each with a trace of its own: rewinds to the chunks whose first
 *  calls have numbers from `first` up to, but not including, `end`, and ends after them. Spans that follow
 * each other from 0 to UINT64_MAX give each call and each failure exactly once. A definition handler gets
 * what is alive at the start, as in seeking; after an earlier span that was not read, only what has been
 * defined since that one's start. Returns false, and changes nothing, if the file is cut or holds calls that
 * sst-dumpi recorded. */
DUMPI_API bool dumpi_trace_limit(dumpi_trace *trace, uint64_t first, uint64_t end);

/** Whether reading can stop, because no call after the one just given, nor its fold, began at or before
 * `time_ns`. False if that is not known yet. A packed file knows from its packets. A plain one goes by the
 * thread that started MPI, and knows only if the thread level forbids calls from others. */
DUMPI_API bool dumpi_trace_is_past(dumpi_trace *trace, int64_t time_ns);

/** How much of the trace has been read, from 0 to 1. */
DUMPI_API double dumpi_trace_progress(const dumpi_trace *trace);

/** `definition` lives until the handler returns. The handler must not advance, rewind or close the trace. */
typedef void (*dumpi_definition_handler)(void *context, const dumpi_definition *definition);

/** Makes dumpi_trace_next() pass each definition that it meets to `handler`, before it gives the call that
 *  follows. NULL turns that off. sst-dumpi's traces have no definitions. */
DUMPI_API void dumpi_trace_on_definition(dumpi_trace *trace, dumpi_definition_handler handler, void *context);

/** For such a handler: whether its definition is part of a checkpoint. Those restate what is alive, may run a
 *  little ahead of the calls, and are needed only before the first call and after damage. */
DUMPI_API bool dumpi_trace_in_checkpoint(const dumpi_trace *trace);

/* ---- What a trace says about itself ---- */

typedef enum dumpi_trace_state {
    DUMPI_TRACE_FINISHED,
    DUMPI_TRACE_UNFINISHED, /**< its process died; dumpi_trace_recover() finishes it */
    DUMPI_TRACE_RUNNING,    /**< its process still records */
    DUMPI_TRACE_CUT,        /**< it has lost its end, and with it all but its first calls */
    DUMPI_TRACE_UNKNOWN     /**< unfinished or running: its process is on another host, and no lock tells */
} dumpi_trace_state;

enum {
    /** sst-dumpi wrote the file: it has no checksums, properties, definitions, rank or run id. */
    DUMPI_TRACE_CLASSIC_FILE = 1 << 0,
    /** sst-dumpi recorded the calls, whoever wrote the file, so its ids and its faults apply. */
    DUMPI_TRACE_CLASSIC_VALUES = 1 << 1,
    /** The flight recorder dropped the first `first_call` calls. */
    DUMPI_TRACE_START_DROPPED = 1 << 2,
    /** The file is packed. All else describes the plain file that it stands for. */
    DUMPI_TRACE_PACKED = 1 << 3
};

/** Which calls a trace's totals cover. <dumpi/totals.h> reads them. The ranks of a run may differ in this. */
typedef enum dumpi_totals_kind {
    DUMPI_TOTALS_NONE,
    /** All of them: the file is a profile. Its only single calls are those that never returned. */
    DUMPI_TOTALS_ONLY,
    /** All of them, also those that the flight recorder has kept. */
    DUMPI_TOTALS_BESIDE_RING,
    /** Those after the last single call that returned, at which the file had reached `max_size`. */
    DUMPI_TOTALS_AFTER_MAX_SIZE,
    /** The same where the disk was full. A few calls between the two may be lost. */
    DUMPI_TOTALS_AFTER_FULL_DISK
} dumpi_totals_kind;

/** Whether the single calls end before the rank did, or never began, and totals have the rest. */
static inline bool dumpi_totals_follow_calls(dumpi_totals_kind kind) {
    return kind != DUMPI_TOTALS_NONE && kind != DUMPI_TOTALS_BESIDE_RING;
}

/** The classic footer has a slot for each label below 290, then one for the total. */
enum { DUMPI_FOOTER_SLOTS = 291 };

/** A name and its value. */
typedef struct dumpi_property {
    const char *name, *value;
} dumpi_property;

/** The name of a function, region or annotation; calls of DUMPI_ROLE_ENTER and _EXIT have the key. */
typedef struct dumpi_named_key {
    uint64_t key;
    const char *name;
} dumpi_named_key;

/** Where the code at a call site, or a traced function, came from. */
typedef struct dumpi_code_address {
    uint64_t address;     /**< in the traced process */
    uint64_t offset;      /**< the link-time address in `file` */
    const char *file;     /**< the program or library */
    const char *build_id; /**< of that file, in hexadecimal, or "" */
} dumpi_code_address;

/** This rank's wall clock against rank 0's, as the tracer has measured it or as the run's messages show. In
 * the second case the error holds for that half of the run. */
typedef struct dumpi_clock_sample {
    int64_t local_ns;  /**< when, on this rank's clock */
    int64_t offset_ns; /**< what to add to get rank 0's time */
    int64_t error_ns;  /**< the bound of the error */
} dumpi_clock_sample;

/** What a file does not say is 0, "" or an empty list, unless a member says otherwise. */
typedef struct dumpi_trace_info {
    const char *path; /**< of the .bin file */
    uint64_t bytes;   /**< its size, plus that of the .live file if there is one */
    dumpi_trace_state state;
    uint32_t flags;             /**< DUMPI_TRACE_CLASSIC_FILE and the others */
    uint32_t format_version;    /**< of dumpi's format */
    uint8_t classic_version[3]; /**< major, minor, patch */
    uint64_t run_id;
    int32_t rank;  /**< in MPI_COMM_WORLD; from the file's name if the file does not say; else -1 */
    uint32_t size; /**< of MPI_COMM_WORLD */
    const char *host, *user;
    int64_t start_time;          /**< seconds since 1970 */
    int32_t cpu_bias, wall_bias; /**< the seconds from which stored times count */
    uint64_t first_call;         /**< the number of the first call that the file holds */
    int64_t calls;               /**< how many it holds outside folds, or -1 if only reading them tells */

    size_t mesh_dimensions;
    const int32_t *mesh_coordinates;
    const int32_t *mesh_size; /**< zeros in files older than 0.5 */
    size_t counter_count;
    const char *const *counter_names;
    size_t property_count; /**< what the tracer says: docs/format.md lists the names. Each stands once. */
    const dumpi_property *properties;
    size_t keyval_count; /**< what the program says, in the order of the file */
    const dumpi_property *keyvals;
    size_t name_count; /**< in the order of the file */
    const dumpi_named_key *names;
    size_t address_count; /**< by rising address */
    const dumpi_code_address *addresses;
    size_t clock_sample_count; /**< at most 2: at MPI_Init and at MPI_Finalize */
    const dumpi_clock_sample *clock_samples;

    /** The classic footer, DUMPI_FOOTER_SLOTS entries each: calls made, and how many of those have no classic
     *  record. An unfinished trace has what finishing it would write. NULL if the file is cut or has none. */
    const uint32_t *footer_called, *footer_ignored;

    uint64_t plain_bytes; /**< what `bytes` would be if the file were not packed */
    uint32_t path_count, frame_count;
    dumpi_totals_kind totals;
    uint64_t folded_calls; /**< beside `calls`: the sum of dumpi_trace_calls_folded() */
    uint64_t summed_calls; /**< the sum of dumpi_trace_calls_summed() */
} dumpi_trace_info;

DUMPI_API const dumpi_trace_info *dumpi_trace_describe(const dumpi_trace *trace);

/** The value of a property such as "ending", or NULL. */
DUMPI_API const char *dumpi_trace_property(const dumpi_trace *trace, const char *name);

/** The name of the function, region or annotation with this key, or NULL. */
DUMPI_API const char *dumpi_trace_function_name(const dumpi_trace *trace, uint64_t key);

/** What is known of the code at a call's or a frame's `site` or at a function's key, or NULL. */
DUMPI_API const dumpi_code_address *dumpi_trace_code_address(const dumpi_trace *trace, uint64_t address);

/** The innermost frame of a call's `path`, whose site is the call's. Paths are numbered in each trace from 1
 * to `path_count`; any other number gives NULL, and so does a lack of memory. A call may have a site and no
 * path. */
DUMPI_API const dumpi_frame *dumpi_trace_path(const dumpi_trace *trace, uint32_t path);

/** The frame with this number, from 1 to `frame_count`; else NULL. */
DUMPI_API const dumpi_frame *dumpi_trace_frame(const dumpi_trace *trace, uint32_t number);

/** How often the program called the function with this label, recorded or not. sst-dumpi's traces count in 32
 *  bits and only labels below 290. 0 if the file is cut. */
DUMPI_API uint64_t dumpi_trace_calls_made(const dumpi_trace *trace, unsigned label);

/** How many of those calls the file holds one by one. */
DUMPI_API uint64_t dumpi_trace_calls_held(const dumpi_trace *trace, unsigned label);

/** How many more it holds in folds: see dumpi_fold. */
DUMPI_API uint64_t dumpi_trace_calls_folded(const dumpi_trace *trace, unsigned label);

/** How many are in neither count, as when a filter has left them out. */
DUMPI_API uint64_t dumpi_trace_calls_lacking(const dumpi_trace *trace, unsigned label);

/** How many calls of that function the totals count. Beside the flight recorder those include the ones in the
 *  file; else they are among the lacking ones. */
DUMPI_API uint64_t dumpi_trace_calls_summed(const dumpi_trace *trace, unsigned label);

/** When the first call in the totals began and the last returned, as wall times of the trace's view. False if
 *  they have no call or no wall times. */
DUMPI_API bool dumpi_trace_totals_span(const dumpi_trace *trace, int64_t *start_ns, int64_t *end_ns);

/** The totals as the file stores them, for a copy of it; docs/format.md describes the bytes. */
DUMPI_API const void *dumpi_trace_stored_totals(const dumpi_trace *trace, size_t *length);

/** A call's role for its rank as a whole. That is the signature's, except that the start and the end of a
 * session are DUMPI_ROLE_LOCAL in a rank that calls MPI_Init. A rank with only sessions starts with its first
 *  DUMPI_ROLE_INIT and ends with its last DUMPI_ROLE_FINALIZE. */
DUMPI_API dumpi_role dumpi_trace_role_of(const dumpi_trace *trace, const dumpi_signature *signature);

/** The classic table of datatype sizes in bytes, by id, with 0 for an unknown one. Larger ids and sizes are
 *  only in the definitions. For an unfinished trace the first use reads the extension stream; the position of
 *  dumpi_trace_next() stays. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_type_sizes(dumpi_trace *trace, const int32_t **sizes,
                                                             size_t *count, dumpi_error *err);

/** A time of this rank's wall clock on rank 0's clock, or on that of the lowest traced rank. The offset
 * passes through the clock samples, and follows the run's messages between them. The true view has applied
 * this already. */
DUMPI_API int64_t dumpi_trace_correct_time(const dumpi_trace *trace, int64_t local_ns);

/** A wall time of a call, in the trace's view, as nanoseconds since 1970. Without the property "clock.epoch",
 *  as in sst-dumpi's traces, it is estimated from the start time and may be a second or more off. */
DUMPI_API int64_t dumpi_trace_calendar_time(const dumpi_trace *trace, int64_t wall_ns);

/* ---- The names of values ---- */

/** Room for a name that has to be put together. Unlike the other structs it is the caller's. */
typedef struct dumpi_name_space {
    char text[512];
} dumpi_name_space;

/** The MPI standard's name for a true value, such as "MPI_COMM_WORLD" or "MPI_MODE_RDWR|MPI_MODE_CREATE";
 * NULL if it has none in this trace. Bits without a name follow in hexadecimal. `trace` may be NULL, for the
 * names in dumpi's own traces. The result is a constant or lies in `space`. */
DUMPI_API const char *dumpi_trace_value_name(const dumpi_trace *trace, dumpi_kind kind, int64_t value,
                                             dumpi_name_space *space);

/** What sst-dumpi's dumpi2ascii prints in brackets after a value of a classic record in the stored view, such
 *  as "user-defined-comm"; NULL if it prints nothing. The result is a constant or lies in `space`. */
DUMPI_API const char *dumpi_stored_value_text(dumpi_kind kind, int64_t stored, dumpi_name_space *space);

/* ---- Checking and mending ---- */

/** One thing that is wrong with a file. It lives until the handler returns. */
typedef struct dumpi_finding {
    dumpi_result result; /**< DUMPI_EDAMAGED or DUMPI_ECUT */
    const char *path;    /**< the .bin or .live file */
    uint64_t offset;     /**< where the damaged part starts, or where a cut file ends */
    const char *message; /**< the part and the cause, without the path and the offset */
} dumpi_finding;

typedef void (*dumpi_finding_handler)(void *context, const dumpi_finding *finding);

/** Reads all of the trace at `path`, also one that dumpi_trace_open() refuses as damaged, and passes each
 *  finding to `handler`, which may be NULL. It verifies every checksum, that the parts cover the file with no
 *  gap, every record's structure, the totals, and the footer and call counts against both. sst-dumpi's files
 * have no checksums, so damage to a value in them goes unnoticed. Being unfinished is not a finding; being
 * cut is. Returns DUMPI_OK if there was no finding; the first finding's result, with its text in `err`; or
 * another failure, with no finding, if the file is unreadable or no trace. `*calls`, if not NULL, gets the
 * number of calls that could be read. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_verify(const char *path, dumpi_finding_handler handler,
                                                         void *context, uint64_t *calls, dumpi_error *err);

typedef enum dumpi_recovery {
    DUMPI_RECOVERY_NEEDLESS, /**< it was finished already */
    DUMPI_RECOVERY_FINISHED, /**< the .live file was folded in and removed; nothing was lost */
    DUMPI_RECOVERY_SALVAGED  /**< it was cut: the whole records are in a new file of the same name */
} dumpi_recovery;

/** Where dumpi_trace_recover() keeps the original of a salvaged file: at its path plus this. */
#define DUMPI_CUT_SUFFIX ".cut"

/** Turns an unfinished or cut trace into a finished one, which sst-dumpi reads, with the ending "killed" or
 *  "cut". It is safe to interrupt and to repeat. Returns DUMPI_EBUSY, and changes nothing, while the process
 *  may still record. `outcome` may be NULL. dumpi_run_restore_meta() completes the work for a run. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_recover(const char *path, dumpi_recovery *outcome,
                                                          dumpi_error *err);

/** The same for a caller who knows that the job is over: it also finishes a DUMPI_TRACE_UNKNOWN one. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_recover_ended(const char *path, dumpi_recovery *outcome,
                                                                dumpi_error *err);

/* ---- Packing ---- */

/** Writes a packed copy of the .bin file at `path`, reads it back, and compares. `packed_path` must not
 * exist, and does not after a failure. A cut or damaged plain file is packed as it is; an unfinished one is
 * refused. `resolution_ns` is 0 for an exact copy. Otherwise it divides a second, all times are rounded down
 * to it, and the property "time.resolution" says so. DUMPI_EFORMAT without zstd. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_pack(const char *path, const char *packed_path,
                                                       int64_t resolution_ns, dumpi_error *err);

/** Writes the plain file that the one at `path` stands for; a plain one is copied. `plain_path` must not
 * exist, and does not after a failure, such as a damaged packet. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_trace_unpack(const char *path, const char *plain_path,
                                                         dumpi_error *err);

/* ---- The files of a run ---- */

typedef struct dumpi_run dumpi_run;

/** One rank's file. */
typedef struct dumpi_run_file {
    uint32_t rank;
    const char *path; /**< of the .bin */
} dumpi_run_file;

/** The host, user and start time are those of the .meta file or, without one, of the first trace. */
typedef struct dumpi_run_info {
    const char *prefix;    /**< the traces' path up to "-RANK.bin" */
    const char *meta_path; /**< NULL if the run has no .meta file */
    uint32_t size;         /**< the number of ranks that the job had */
    bool single;           /**< the caller named one rank's file, and the run holds only that */
    size_t file_count;     /**< at least 1; below `size` if ranks are missing */
    uint64_t run_id;       /**< 0 for a run of sst-dumpi */
    const char *host, *user;
    int64_t start_time;
    const char *launch; /**< the token of the `dumpi run` that started the job, or "" */
} dumpi_run_info;

/** Finds a run's files. `path` is one of:
 *  - a .meta file. The traces are looked for beside it, under the name that it gives or under its own.
 *  - a directory that holds one run, with or without its .meta. If it holds several, the error lists them.
 *  - a run's prefix, with or without ".meta", whether or not that file exists.
 *  - the fileroot of one run, which is its prefix without the start time. If several have it, the error lists
 * them.
 *  - one rank's .bin or .live file, which gives a `single` run.
 *  Missing ranks are no failure here, unless all are missing: see dumpi_run_complete(). The run keeps no file
 *  open. The caller releases `*out` with dumpi_run_close(). */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_run_open(const char *path, dumpi_run **out, dumpi_error *err);

/** Accepts NULL. Traces that were opened through the run stay usable. */
DUMPI_API void dumpi_run_close(dumpi_run *run);

DUMPI_API const dumpi_run_info *dumpi_run_describe(const dumpi_run *run);

/** The files by rising rank, for `index` below `file_count`; else NULL. */
DUMPI_API const dumpi_run_file *dumpi_run_file_at(const dumpi_run *run, size_t index);

/** DUMPI_OK if every rank has a file, or the run is `single`; else DUMPI_EIO with a message that names the
 *  missing ranks, as in "ranks 2, 5-7 of 8 are missing". */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_run_complete(const dumpi_run *run, dumpi_error *err);

/** As dumpi_trace_open(), for one rank. Fails with DUMPI_EIO if the rank is missing, and with DUMPI_EFORMAT
 * if its file belongs to another run or another rank. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_run_open_rank(const dumpi_run *run, uint32_t rank,
                                                          dumpi_view view, dumpi_trace **out,
                                                          dumpi_error *err);

/** As dumpi_trace_pack(), for dumpi_run_file_at() `index`. Rounded times keep their order between all ranks
 * that are packed through one run, since its clocks are aligned only once. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_run_pack_file(const dumpi_run *run, size_t index,
                                                          const char *packed_path, int64_t resolution_ns,
                                                          dumpi_error *err);

/** Writes PREFIX.meta beside the traces if the run has no .meta file, and sets `meta_path`. It never
 * overwrites a file, and does nothing for a lone file that is not named PREFIX-RANK.bin. `created` may be
 * NULL. */
DUMPI_API DUMPI_MUST_USE dumpi_result dumpi_run_restore_meta(dumpi_run *run, bool *created, dumpi_error *err);

#ifdef __cplusplus
}
#endif
#endif
