#include "container/journal.h"

#include "base/checksum.h"
#include "base/file.h"
#include "base/pages.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_SCRATCH = 16 << 10,
    FIXED_TAIL = 24 << 10,
    RESERVE_STEP = 4 << 20,
    WORTH_RESERVING = 16 << 10,
    CHECKPOINT_INTERVAL = 16 << 20
};

static uint64_t larger(uint64_t one, uint64_t other) {
    return one > other ? one : other;
}

static bool out_of_memory(void) {
    errno = ENOMEM;
    return false;
}

static bool write_owner(journal *log) {
    owner_encode(&log->owner, &log->scratch);
    return log->scratch.failed
               ? out_of_memory()
               : file_write_at(log->live_fd, LIVE_HEADER_SIZE, log->scratch.bytes, log->scratch.length);
}

bool journal_take_over(journal *log) {
    uint32_t unmapped = log->owner.flags & OWNER_UNMAPPED;
    log->owner = owner_take(log->live_fd);
    log->owner.flags |= unmapped;
    return write_owner(log);
}

bool journal_disown(journal *log) {
    log->owner.start_time = 0;
    return write_owner(log);
}

/* Gives a file blocks up to `end`, and `ahead` of that if it can. */
static bool reserve(int fd, uint64_t *reserved, uint64_t end, uint64_t ahead) {
    if (!file_may_reach(end))
        return false;
    const uint64_t ends[] = {end + (ahead < RESERVE_STEP ? ahead : RESERVE_STEP), end};
    for (size_t i = 0; i < COUNT_OF(ends) && *reserved < end; i++)
        if (file_may_reach(ends[i]) &&
            (fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)*reserved, (off_t)(ends[i] - *reserved)) == 0 ||
             !file_lacks_room(errno)))
            *reserved = ends[i];
    return *reserved >= end;
}

static bool reserve_log(journal *log, uint64_t length) {
    log->log_reserved = larger(log->log_reserved, log->at.log_end);
    return reserve(log->live_fd, &log->log_reserved, log->at.log_end + length, log->at.log_end / 4);
}

uint64_t journal_stored_end(const journal *log) {
    return log->packed ? log->packed->next.position : log->at.body_end;
}

uint64_t journal_finished_size(const journal *log) {
    return journal_stored_end(log) + log->tail_size;
}

/* Accepts data only while the file could still be finished with them, so a full disk costs the end of the run
 * and not the whole trace. */
static bool make_room(journal *log, uint64_t body, uint64_t tail) {
    if (!reserve(log->trace_fd, &log->reserved, journal_finished_size(log) + body + tail,
                 journal_finished_size(log)))
        return false;
    log->tail_size += tail;
    return true;
}

bool journal_keep_room(journal *log, uint64_t in_trace, uint64_t in_log) {
    return make_room(log, in_trace, 0) && reserve_log(log, in_log);
}

dumpi_result journal_open_packer(packer **out, dumpi_error *err) {
    return packer_open((columns_style){.version = CLASSIC_VERSION(CLASSIC_MAJOR, 0, 0), .is_hurried = true},
                       out, err);
}

/* Writes the prologue, which is in `scratch`. */
static bool write_start(journal *log, const prologue *head) {
    packer *packed = log->packed;
    if (!packed)
        return file_write_at(log->trace_fd, 0, log->scratch.bytes, log->scratch.length);
    packed->fd = log->trace_fd;
    packed->origin = (packet_origin){.run_id = head->run_id, .rank = head->rank};
    packed->wall_bias = head->wall_bias;
    return packer_bytes(packed, log->scratch.bytes, log->scratch.length) && packer_flush(packed);
}

bool journal_begin(journal *log, int trace_fd, int live_fd, const prologue *head, uint64_t keep_bytes,
                   packer *packed) {
    *log = (journal){.trace_fd = trace_fd, .live_fd = live_fd, .packed = packed, .keep_bytes = keep_bytes};
    log->merging.wall_bias = head->wall_bias;
    /* Enough for a module or a path, which a signal handler's call may add and cannot allocate for. */
    buffer_reserve(&log->scratch, FIRST_SCRATCH);
    uint8_t header[LIVE_HEADER_SIZE];
    live_header_encode(header, head);
    if (!file_write_at(live_fd, 0, header, sizeof header) || !journal_take_over(log))
        return false;
    log->at.log_end = LIVE_HEADER_SIZE + log->scratch.length;
    buffer_clear(&log->scratch);
    prologue_encode(head, &log->scratch);
    if (log->scratch.failed)
        return out_of_memory();
    log->at.body_end = log->scratch.length;
    return make_room(log, 0, FIXED_TAIL + log->at.body_end) && write_start(log, head);
}

void journal_free(journal *log) {
    buffer_free(&log->scratch);
    merger_free(&log->merging);
    packer_free(log->packed);
    log->packed = NULL;
}

size_t journal_stage_size(uint64_t keep_bytes, size_t wanted) {
    uint64_t most = file_size_limit() / 16;
    if (keep_bytes && keep_bytes / RING_SLOTS / 8 < most)
        most = keep_bytes / RING_SLOTS / 8;
    return wanted < most ? wanted : (size_t)most;
}

/* A block that was not written whole must not stay in front of later ones. */
static bool end_append(journal *log, bool written, uint64_t end) {
    int cause = errno;
    if (written)
        log->at.log_end = end;
    else if (ftruncate(log->live_fd, (off_t)log->at.log_end) != 0)
        return false;
    errno = cause;
    return written;
}

/* Appends the block in `scratch`. Without `data`, its data are allocated zeros. */
static bool append_block(journal *log, block_type type, const uint8_t *data, uint64_t length) {
    block_seal(&log->scratch, type, length);
    if (log->scratch.failed)
        return out_of_memory();
    uint64_t data_offset = log->at.log_end + log->scratch.length;
    bool written = file_write_at(log->live_fd, log->at.log_end, log->scratch.bytes, log->scratch.length);
    if (written && length > 0)
        written = data ? file_write_at(log->live_fd, data_offset, data, (size_t)length)
                       : file_allocate(log->live_fd, data_offset, length);
    return end_append(log, written, data_offset + length);
}

/* Not with MAP_FIXED, which may destroy the memory and then fail. */
static bool map_over(journal *log, void *memory, size_t size, uint64_t offset) {
    void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, log->live_fd, (off_t)offset);
    if (shared == MAP_FAILED && errno != ENOMEM) {
        log->owner.flags |= OWNER_UNMAPPED;
        return write_owner(log);
    }
    if (shared != MAP_FAILED && pages_move(shared, size, memory))
        return true;
    if (shared != MAP_FAILED)
        munmap(shared, size);
    return out_of_memory();
}

bool journal_map(journal *log, block_type type, void *memory, size_t size, bool is_blank, uint64_t *offset) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), start = log->at.log_end,
             data_offset = start + BLOCK_HEAD_SIZE + 16;
    uint64_t place = (data_offset + page - 1) / page * page;
    if (type == BLOCK_TOTALS && !make_room(log, 0, size))
        return false;
    block_begin(&log->scratch);
    buffer_u64(&log->scratch, (uintptr_t)memory);
    buffer_u64(&log->scratch, size);
    if (!append_block(log, type, NULL, place + size - data_offset))
        return false;
    bool mapped = (is_blank || file_write_at(log->live_fd, place, memory, size)) &&
                  (log->owner.flags & OWNER_UNMAPPED || map_over(log, memory, size, place));
    *offset = mapped ? place : 0;
    log->at.log_end = start;
    return end_append(log, mapped, place + size);
}

bool journal_catch_up(journal *log) {
    if (!(log->owner.flags & OWNER_UNMAPPED))
        return true;
    log->owner.flags &= ~(uint32_t)OWNER_UNMAPPED;
    return write_owner(log);
}

bool journal_fact(journal *log, const fact *item) {
    block_begin(&log->scratch);
    fact_encode(item, &log->scratch);
    return make_room(log, 0, 2 * log->scratch.length) && append_block(log, BLOCK_FACT, NULL, 0);
}

static void describe_chunk(journal *log, const batch *ready, const lane *lanes, size_t count) {
    buffer *out = &log->scratch;
    block_begin(out);
    buffer_u64(out, log->at.chunks);
    uint8_t bytes[CHUNK_ENTRY_SIZE];
    buffer_append(out, bytes, (size_t)(chunk_encode(bytes, &ready->piece) - bytes));
    size_t length_at = out->length;
    buffer_u32(out, 0);
    for (size_t i = 0; i < count; i++) {
        buffer_varint(out, lanes[i].id);
        buffer_varint(out, lanes[i].next);
    }
    if (!out->failed)
        put_u32(out->bytes + length_at, (uint32_t)(out->length - length_at - 4));
    for (unsigned place = 0; place < ready->tally_length; place++) {
        if (ready->tally[place]) {
            buffer_varint(out, place);
            buffer_varint(out, ready->tally[place]);
        }
    }
    for (unsigned label = 0; ready->folded && label < FOLDED_LABELS; label++) {
        if (ready->folded[label]) {
            buffer_varint(out, TALLY_SIZE + label);
            buffer_varint(out, ready->folded[label]);
        }
    }
}

/* Moves on to the oldest slot. Its first block is wiped before anything in it is overwritten. */
static bool turn_ring(journal *log, uint64_t needed) {
    static const uint8_t wiped[BLOCK_HEAD_SIZE];
    unsigned next = (log->at.slot + 1) % RING_SLOTS;
    ring_slot *slot = &log->at.slots[next];
    if (slot->size > 0 && !file_write_at(log->live_fd, slot->offset, wiped, sizeof wiped))
        return false;
    if (slot->size < needed) {
        uint64_t size = larger(log->keep_bytes / RING_SLOTS, needed + needed / 2);
        block_begin(&log->scratch);
        if (!make_room(log, 0, size - slot->size) || !append_block(log, BLOCK_SLOT, NULL, size))
            return false;
        *slot = (ring_slot){log->at.log_end - size, size};
    }
    log->at.slot = next;
    log->at.slot_used = 0;
    return true;
}

static bool write_to_ring(journal *log, const batch *ready, const lane *lanes, size_t count) {
    size_t extension = (size_t)ready->piece.extension_length, body = (size_t)ready->piece.body_length;
    describe_chunk(log, ready, lanes, count);
    uint64_t size = log->scratch.length + extension + body;
    if (log->at.slot_used + size > log->at.slots[log->at.slot].size) {
        if (!turn_ring(log, size))
            return false;
        describe_chunk(log, ready, lanes, count);
    }
    block_seal(&log->scratch, BLOCK_CHUNK, extension + body);
    if (log->scratch.failed)
        return out_of_memory();
    uint64_t at = log->at.slots[log->at.slot].offset + log->at.slot_used, data = at + log->scratch.length;
    log->at.slot_used += size;
    return file_write_at(log->live_fd, data, ready->extension, extension) &&
           file_write_at(log->live_fd, data + extension, ready->body, body) &&
           file_write_at(log->live_fd, at, log->scratch.bytes, log->scratch.length);
}

static bool write_records(journal *log, const batch *ready) {
    const chunk *piece = &ready->piece;
    if (!log->packed)
        return make_room(log, piece->body_length, piece->extension_length + CHUNK_ENTRY_SIZE) &&
               file_write_at(log->trace_fd, log->at.body_end, ready->body, (size_t)piece->body_length);
    /* The size of a packet is known only afterwards. Its line in the index is shorter than its head. */
    log->packed->fd = log->trace_fd;
    return packer_chunk(log->packed, piece, ready->body, ready->extension, NULL) &&
           make_room(log, 0, CHUNK_ENTRY_SIZE + PACKET_HEAD_MOST);
}

static bool write_in_place(journal *log, const batch *ready, const lane *lanes, size_t count) {
    const chunk *piece = &ready->piece;
    describe_chunk(log, ready, lanes, count);
    /* Writing to blocks that are reserved takes a third less time. */
    if (piece->extension_length >= WORTH_RESERVING)
        (void)reserve_log(log, piece->extension_length);
    if (!write_records(log, ready) ||
        !append_block(log, BLOCK_CHUNK, ready->extension, piece->extension_length))
        return false;
    log->at.body_end += piece->body_length;
    return true;
}

static bool write_chunk(journal *log, batch *ready, const lane *lanes, size_t count) {
    ready->piece.body_offset = log->at.body_end;
    ready->piece.first_call = log->at.calls;
    if (!(log->keep_bytes ? write_to_ring : write_in_place)(log, ready, lanes, count))
        return false;
    log->at.chunks++;
    log->at.calls += ready->piece.calls;
    log->at.since_checkpoint += ready->piece.body_length + ready->piece.extension_length;
    log->at.latest_ns = ready->piece.last_end_ns;
    return true;
}

static void set_progress(journal *log, unsigned progress) {
    atomic_signal_fence(memory_order_seq_cst);
    log->saved.progress = progress;
    atomic_signal_fence(memory_order_seq_cst);
}

static void save(journal *log, const lane *lanes, size_t count) {
    const merger *merging = &log->merging;
    log->saved = (savepoint){CHUNK_NONE,
                             log->at,
                             log->packed ? log->packed->next : (packet){0},
                             merging->qualifies_next,
                             merging->cpu_era,
                             merging->wall_era,
                             lanes,
                             count};
    set_progress(log, CHUNK_BEING_WRITTEN);
}

static void release_lanes(journal *log) {
    set_progress(log, CHUNK_BEING_RELEASED);
    for (const lane *each = log->saved.lanes; each < log->saved.lanes + log->saved.lane_count; each++)
        atomic_store(&each->status->flushed, each->next);
    set_progress(log, CHUNK_NONE);
}

static void take_back_chunk(journal *log) {
    const savepoint *saved = &log->saved;
    log->at = saved->at;
    if (log->packed)
        log->packed->next = saved->next_packet;
    merger *merging = &log->merging;
    merging->qualifies_next = saved->qualifies_next;
    merging->cpu_era = saved->cpu_era;
    merging->wall_era = saved->wall_era;
    memset(merging->tally, 0, sizeof merging->tally);
    set_progress(log, CHUNK_NONE);
}

/* A fact may have been on its way as well. */
bool journal_mend(journal *log) {
    if (log->saved.progress == CHUNK_BEING_RELEASED)
        release_lanes(log);
    if (log->saved.progress != CHUNK_NONE)
        take_back_chunk(log);
    return !log->at.log_end || ftruncate(log->live_fd, (off_t)log->at.log_end) == 0;
}

bool journal_flush(journal *log, lane *lanes, size_t count) {
    for (;;) {
        batch ready;
        save(log, lanes, count);
        merge_result result = merge_next(&log->merging, lanes, count, &ready);
        if (result != MERGE_BATCH || !write_chunk(log, &ready, lanes, count)) {
            set_progress(log, CHUNK_NONE);
            return result == MERGE_DONE || (result == MERGE_NO_MEMORY && out_of_memory());
        }
        release_lanes(log);
    }
}

/* Checkpoints take a bounded share of the file, however many objects are alive. */
bool journal_wants_checkpoint(const journal *log) {
    return log->at.since_checkpoint >= (log->keep_bytes
                                            ? larger(log->keep_bytes / RING_SLOTS, log->checkpoint_size)
                                            : larger(CHECKPOINT_INTERVAL, 16 * log->checkpoint_size));
}

bool journal_checkpoint(journal *log, const buffer *definitions) {
    batch ready = {.piece = {.extension_length = definitions->length,
                             .first_end_ns = log->at.latest_ns,
                             .last_end_ns = log->at.latest_ns,
                             .cpu_era = log->merging.cpu_era,
                             .wall_era = log->merging.wall_era,
                             .flags = CHUNK_CHECKPOINT,
                             .body_checksum = checksum_of(NULL, 0),
                             .extension_checksum = checksum_of(definitions->bytes, definitions->length)},
                   .extension = definitions->bytes};
    save(log, NULL, 0);
    bool written = write_chunk(log, &ready, NULL, 0);
    set_progress(log, CHUNK_NONE);
    if (!written)
        return false;
    log->at.since_checkpoint = 0;
    log->checkpoint_size = definitions->length;
    return true;
}

void journal_give_up(journal *log, const char *reason) {
    file_write_at(log->live_fd, LIVE_TROUBLE_AT, reason, strnlen(reason, LIVE_TROUBLE_SIZE - 1));
}

bool journal_resume(journal *log, int live_fd) {
    int old = log->live_fd;
    log->live_fd = live_fd;
    if (file_copy(old, live_fd, log->at.log_end) && journal_take_over(log)) {
        log->reserved = journal_stored_end(log);
        log->log_reserved = 0;
        return true;
    }
    log->live_fd = old;
    return false;
}
