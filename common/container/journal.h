/* Writes a trace as it grows: records to the .bin file, and all else to the .live file, in an order that
 * leaves both readable whenever the process dies. One thread at a time. Functions return false or NULL with
 * errno set. */
#ifndef DUMPI_CONTAINER_JOURNAL_H
#define DUMPI_CONTAINER_JOURNAL_H

#include "container/fact.h"
#include "container/live.h"
#include "container/merge.h"
#include "container/owner.h"
#include "pack/packer.h"

enum { RING_SLOTS = 16 };

typedef struct ring_slot {
    uint64_t offset, size;
} ring_slot;

/* All that writing a chunk changes. */
typedef struct journal_position {
    uint64_t body_end, log_end;
    uint64_t chunks, calls;
    uint64_t since_checkpoint;
    ring_slot slots[RING_SLOTS];
    unsigned slot;
    uint64_t slot_used;
    int64_t latest_ns;
} journal_position;

/* Where the journal stood before the chunk that is being written. */
typedef struct savepoint {
    volatile enum { CHUNK_NONE, CHUNK_BEING_WRITTEN, CHUNK_BEING_RELEASED } progress;
    journal_position at;
    packet next_packet;
    bool qualifies_next;
    int16_t cpu_era, wall_era;
    const lane *lanes;
    size_t lane_count;
} savepoint;

typedef struct journal {
    int trace_fd, live_fd; /* the caller closes them */
    packer *packed;        /* NULL for a plain file */
    journal_position at;
    savepoint saved;
    uint64_t tail_size;    /* at least what finishing will add to the .bin file */
    uint64_t reserved;     /* the .bin file has blocks up to here */
    uint64_t log_reserved; /* and the .live file may have up to here */
    uint64_t checkpoint_size;
    uint64_t keep_bytes; /* 0, or the size of the ring */
    live_owner owner;
    buffer scratch;
    merger merging;
} journal;

/* Makes the packer with which a journal writes a packed file. Fails without zstd. */
dumpi_result journal_open_packer(packer **out, dumpi_error *err);

/* Both files are empty and open for reading and writing. Takes over `packed`, which may be NULL. */
bool journal_begin(journal *log, int trace_fd, int live_fd, const prologue *head, uint64_t keep_bytes,
                   packer *packed);
void journal_free(journal *log);

/* Tells readers that this process is writing the .live file: again, after its descriptor was closed. */
bool journal_take_over(journal *log);
/* Tells them that it has stopped, though it lives on. */
bool journal_disown(journal *log);
/* The length of the .bin file. */
uint64_t journal_stored_end(const journal *log);
/* At least the length that it would have if it were finished now. */
uint64_t journal_finished_size(const journal *log);
/* Makes sure, if the file system can, that so many more bytes will fit into the two files. */
bool journal_keep_room(journal *log, uint64_t in_trace, uint64_t in_log);

/* The size for a stage, so that the ring and the file size limit lose little to a whole chunk. */
size_t journal_stage_size(uint64_t keep_bytes, size_t wanted);

/* Gives anonymous memory a block of the .live file, at `*offset`, and maps that in its place. `type` is
 * BLOCK_STAGE, BLOCK_MEMORY or BLOCK_TOTALS. No other thread may write to the memory meanwhile. Where the
 * file cannot be mapped, the memory stays as it is, and the owner gets OWNER_UNMAPPED. */
bool journal_map(journal *log, block_type type, void *memory, size_t size, bool is_blank, uint64_t *offset);

/* Takes that flag back, when all has been flushed for finishing. */
bool journal_catch_up(journal *log);

bool journal_fact(journal *log, const fact *item);

/* Writes the lanes' boundaries as chunks, and tells their stages. */
bool journal_flush(journal *log, lane *lanes, size_t count);

/* After a jump out of a flush or a checkpoint: takes back the chunk, or tells the stages if it is whole. */
bool journal_mend(journal *log);

bool journal_wants_checkpoint(const journal *log);
/* `definitions` holds whole entries with anchor 0. */
bool journal_checkpoint(journal *log, const buffer *definitions);

/* Notes that nothing more will be written, and why. Needs no new space. */
void journal_give_up(journal *log, const char *reason);

/* After the trace was finished and its .live file removed: goes on in the new, empty `live_fd`. Memory that
 * was mapped stays valid but is no longer in a file. The caller then closes the old descriptor. */
bool journal_resume(journal *log, int live_fd);

#endif
