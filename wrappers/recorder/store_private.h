/* What the store's files share. All but the lock's own functions need the lock. */
#ifndef DUMPI_RECORDER_STORE_PRIVATE_H
#define DUMPI_RECORDER_STORE_PRIVATE_H

#include "container/journal.h"
#include "recorder/store.h"
#include "support/lock.h"
#include <pthread.h>

/* While it is starting there are files, but nothing is flushed to them. */
typedef enum store_phase { STORE_WAITING, STORE_STARTING, STORE_OPEN, STORE_FINISHED, STORE_OFF } store_phase;

/* The end of the log of paths, which is also in the header of `holder` and in no fact. */
typedef struct waiting_paths {
    path_extent extent;
    const recording *holder;
    uint32_t home;
    uint8_t bytes[STAGED_PATHS_SIZE];
} waiting_paths;

typedef struct store_state {
    owned_lock lock;
    _Atomic store_phase phase;
    bool has_given_up;        /* calls are only counted */
    _Atomic uint8_t mode;     /* MODE_TOTALS and MODE_NO_RECORDS, for the threads to follow */
    _Atomic int64_t limit_ns; /* when a trace went on as a profile, or 0 */
    bool drops_records;       /* those that the threads still have could not be written */
    bool has_mirror;
    int64_t names_checked_ns;
    const char *ending;
    const thread_state *ender; /* the thread that is ending the process, if one is */
    trace_files files;
    journal log;
    packer *packed;                            /* for the next journal; NULL for a classic file */
    _Atomic uint32_t home;                     /* counts the .live files so far */
    uint32_t stages;                           /* likewise */
    uint64_t former_counts[DUMPI_LABEL_LIMIT]; /* in stages of earlier .live files */
    buffer lanes, checkpoint;

    buffer waiting_facts;
    waiting_paths paths;
    map facts_seen;
    buffer losses;
    const char *_Atomic later_loss;
} store_state;

extern INTERNAL store_state store;

/* False, without the lock, if the store is off or this thread is inside it. Signals stay open, since the
 * kernel would give those for the process to another thread. So a handler may jump away, and the store can go
 * on after that only if `may_be_left`: a flush can be done again. */
bool store_lock_for(bool may_be_left);
void store_forbid_leaving(void);
static inline bool store_lock(void) {
    return store_lock_for(false);
}
void store_unlock(void);

static inline bool store_is_early(void) {
    return PEEK(store.phase) <= STORE_STARTING;
}

/* Whether the journal can be written now. Opens a finished trace again. */
bool store_is_writable(void);
/* Writes what all threads committed up to this thread's last reading of the clock. */
bool store_flush(const recording *self);
void store_give_up(const char *cause);

/* Reserves room for what the threads may still hold, and for totals. False with errno set. */
bool store_keep_room(void);
/* After a stage was full: makes the threads keep only totals, if the trace may not grow as much again. */
void store_check_limits(void);
/* The same for a full disk. */
void store_go_on_as_profile(const char *cause);

void store_write_fact(const fact *item);
void store_write_waiting_facts(void);
void store_add_paths(const uint8_t *bytes, size_t length);
void store_write_waiting_paths(void);
void store_add_loss(const char *reason);
void store_add_later_loss(void);
void store_note_guesses(void);

/* Moves the thread's memory into the current .live file, at the same addresses. */
void store_map_memory(recording *self);

/* Empties thread_ledger() for the current .live file. It takes the lock itself. */
void store_renew_ledger(void);

/* Once for each .live file that is begun. */
void store_post_sentinel(void);
/* Where that file cannot be mapped: starts the thread that keeps it up to date, and does so once. */
void store_start_mirror(void);
void store_mirror(void);

/* Makes this thread's memory private, in a child that was forked in the middle of a call. */
void store_detach_memory(const recording *self);

#endif
