/* The threads' memory: in the .live file where that is possible, and ordinary memory otherwise. */
#include "recorder/store_private.h"

#include "base/pages.h"
#include "codec/extension.h"
#include "codec/tables.h"
#include "config/settings.h"
#include "recorder/bus_error.h"
#include "recorder/folding.h"
#include "recorder/summing.h"
#include <errno.h>
#include <sys/mman.h>
#include <time.h>

enum {
    FIRST_SCRATCH = 16 << 10,
    MOST_WHILE_WAITING = 2 << 20,
    STAGES_IN_MAX_SIZE = 64,
    FULL_SIZED_STAGES = 8, /* further threads get an eighth, so that many of them still take little memory */
};

static mapping map_privately(size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? (mapping){0} : (mapping){.start = start, .size = size};
}

/* Memory that cannot be put in the file would be lost with the process, so recording stops. */
static void put_in_file(mapping *range, block_type type, bool is_blank) {
    range->offset = 0;
    if (!range->size || bus_error_seen() || !store_is_writable())
        return;
    bus_error_expect();
    if (!journal_map(&store.log, range->has_totals ? BLOCK_TOTALS : type, range->start, range->size, is_blank,
                     &range->offset))
        store_give_up(strerror(errno));
    else if (store.log.owner.flags & OWNER_UNMAPPED)
        store_start_mirror();
}

/* The header comes last, since it leads a reader to the rest. */
static void put_all_in_file(recording *self, bool is_blank) {
    for (size_t i = MAPPING_LIMIT; i-- > 0;)
        put_in_file(&self->mappings[i], i == MAPPING_HEADER ? BLOCK_STAGE : BLOCK_MEMORY, is_blank);
    self->home = PEEK(store.phase) == STORE_WAITING ? 0 : store.home;
}

void store_map_memory(recording *self) {
    store_forbid_leaving();
    if (self->mappings[MAPPING_HEADER].size)
        put_all_in_file(self, false);
}

static void unmap(mapping *range) {
    mapping gone = *range;
    *range = (mapping){0};
    if (gone.size)
        munmap(gone.start, gone.size);
}

static size_t usual_stage_size(const recording *self) {
    if (store.mode & MODE_NO_RECORDS)
        return STAGE_SMALLEST;
    uint64_t wanted = configured.buffer_size / (self->ordinal < FULL_SIZED_STAGES ? 1 : 8);
    if (configured.max_size && wanted > configured.max_size / STAGES_IN_MAX_SIZE)
        wanted = configured.max_size / STAGES_IN_MAX_SIZE;
    return journal_stage_size(configured.keep_bytes, wanted < STAGE_LARGEST ? (size_t)wanted : STAGE_LARGEST);
}

/* The stage must be empty or flushed, and no call open. Without memory the thread stays where it is. */
static void move_in(recording *self) {
    store_forbid_leaving();
    record_room capacity = stage_capacity(usual_stage_size(self), (record_room){0});
    mapping fresh[] = {[MAPPING_HEADER] = map_privately(sizeof(stage_header)),
                       [MAPPING_STAGE] = map_privately(capacity.body + capacity.extension),
                       [MAPPING_SCRATCH] = map_privately(FIRST_SCRATCH)};
    stage_header *header = fresh[MAPPING_HEADER].start;
    if (!header || !fresh[MAPPING_STAGE].start || !fresh[MAPPING_SCRATCH].start) {
        for (size_t i = 0; i < COUNT_OF(fresh); i++)
            unmap(&fresh[i]);
        return;
    }
    for (unsigned label = 0; self->staged.header && label < DUMPI_LABEL_LIMIT; label++)
        store.former_counts[label] += PEEK(self->staged.header->called[label]);
    for (size_t i = 0; i < MAPPING_LIMIT; i++)
        unmap(&self->mappings[i]);
    memcpy(self->mappings, fresh, sizeof fresh);
    put_all_in_file(self, true);
    stage_init(&self->staged, header, store.stages++, fresh[MAPPING_STAGE].start, capacity);
    self->scratch = fresh[MAPPING_SCRATCH].start;
    self->scratch_capacity = FIRST_SCRATCH;
    clock_expire(&self->clock); /* the next reading sets the stage's era */
    self->mode = 0;
    folding_forget_models(self);
}

/* The first thread always gets in: with `sync enable`, other ranks wait for this one in MPI_Init. */
static void move_into_reserve(recording *self) {
    static stage_header header;
    static uint64_t memory[3][STAGE_SMALLEST / sizeof(uint64_t)];
    stage_init(&self->staged, &header, store.stages++, (uint8_t *)memory,
               (record_room){sizeof *memory, sizeof *memory});
    self->scratch = (uint8_t *)memory[2];
    self->scratch_capacity = sizeof *memory;
}

/* Calls that returned after the last finish would be lost. If the process lives on, so does the trace. */
static void await_the_end(void) {
    store_unlock();
    nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
    if (store_lock())
        store.ender = NULL;
}

/* A thread changes its mode only between its outermost calls. */
static void follow_mode(recording *self) {
    if (store.mode && !self->level) {
        if (!(self->mode & MODE_TOTALS))
            summing_prepare(self);
        self->mode = store.mode;
    }
    self->has_called = true;
}

bool store_admit(recording *self) {
    if (!store_lock_for(true))
        return false;
    if (store.ender && store.ender != &this_thread && PEEK(store.phase) == STORE_FINISHED)
        await_the_end();
    folding_end(self);
    store_add_later_loss();
    if (bus_error_seen())
        store_flush(self);
    store_phase phase = PEEK(store.phase);
    bool is_behind = phase == STORE_FINISHED || (phase != STORE_WAITING && self->home != store.home);
    if (is_behind && !self->home && self->mappings[MAPPING_HEADER].size)
        store_map_memory(self);
    else if (!self->staged.header || (is_behind && !self->level && store_flush(self)))
        move_in(self);
    if (!self->staged.header && self->ordinal == 0)
        move_into_reserve(self);
    if (!self->staged.header)
        store_add_loss("a thread's calls were left out for lack of memory");
    else
        follow_mode(self);
    store_unlock();
    return self->staged.header != NULL;
}

static bool enlarge(recording *self, size_t size, record_room room) {
    store_forbid_leaving();
    record_room capacity = stage_capacity(size, room);
    mapping larger = map_privately(capacity.body + capacity.extension);
    if (!larger.start) {
        store_add_loss("calls were left out for lack of memory");
        return false;
    }
    stage_move(&self->staged, larger.start, capacity);
    unmap(&self->mappings[MAPPING_STAGE]);
    self->mappings[MAPPING_STAGE] = larger;
    put_in_file(&self->mappings[MAPPING_STAGE], BLOCK_MEMORY,
                stage_committed(&self->staged) == self->staged.first);
    return true;
}

static bool make_room_while_waiting(recording *self, record_room room, bool essential) {
    size_t capacity = stage_body_capacity(&self->staged);
    if (store.has_given_up)
        return false;
    if (capacity >= MOST_WHILE_WAITING && !essential) {
        store_add_loss("calls before MPI_Init were left out, since they filled their memory");
        return false;
    }
    return enlarge(self, 2 * capacity,
                   (record_room){capacity + room.body, self->staged.extension_capacity + room.extension});
}

static bool make_room(recording *self, record_room room) {
    const stage_status *status = &self->staged.header->status;
    if (!store_flush(self))
        return false;
    stage_reset(&self->staged, status->cpu_era, status->wall_era);
    store_check_limits();
    /* Twice the need, so that ever larger calls cost few mappings. */
    return stage_has_room(&self->staged, room) || enlarge(self, stage_body_capacity(&self->staged),
                                                          (record_room){2 * room.body, 2 * room.extension});
}

bool store_make_room(recording *self, record_room room, bool essential) {
    if (!store_lock_for(true))
        return false;
    bool made = store_is_early() ? make_room_while_waiting(self, room, essential) : make_room(self, room);
    store_unlock();
    return made;
}

void store_enter_era(recording *self, int16_t cpu_era, int16_t wall_era) {
    if (!store_lock())
        return;
    folding_end(self);
    if (!store_flush(self) && store_is_early() && stage_committed(&self->staged) > self->staged.first)
        store_add_loss("calls more than 18 hours before MPI_Init were left out");
    stage_reset(&self->staged, cpu_era, wall_era);
    store_unlock();
}

static mapping add_mapping(recording *self, size_t size, bool has_totals) {
    mapping *added = &self->mappings[MAPPING_SCRATCH];
    while (added < self->mappings + MAPPING_LIMIT && added->start)
        added++;
    if (added == self->mappings + MAPPING_LIMIT || !store_lock())
        return (mapping){0};
    *added = map_privately(size);
    added->has_totals = has_totals;
    put_in_file(added, BLOCK_MEMORY, true);
    store_unlock();
    return *added;
}

bool store_grow_scratch(recording *self, size_t size) {
    mapping larger = add_mapping(self, 2 * self->scratch_capacity + size, false);
    if (larger.start) {
        self->scratch = larger.start;
        self->scratch_capacity = larger.size;
    }
    return larger.start != NULL;
}

total *store_add_totals(recording *self, size_t size) {
    return add_mapping(self, size, true).start;
}

void store_renew_ledger(void) {
    recording *ledger = thread_ledger();
    if (!store_lock())
        return;
    total_table_clear(&ledger->sums.table);
    for (size_t i = 0; i < MAPPING_LIMIT; i++)
        unmap(&ledger->mappings[i]);
    ledger->home = store.home;
    store_unlock();
}

static bool has_room_to_define(recording *self, size_t size) {
    record_room room = {0, size};
    folding_end(self);
    return !(self->mode & MODE_NO_RECORDS) &&
           (stage_has_room(&self->staged, room) || store_make_room(self, room, true));
}

/* Other ranks may still trace, and the reader learns who their peers are from each member's definition. A
 * copy has its parent's members. The stage is not emptied any more, which bounds what these take. */
static bool outlives_records(const recording *self, const dumpi_definition *definition) {
    if (!(self->mode & MODE_NO_RECORDS) || configured.profiles || definition->kind != DUMPI_KIND_COMM)
        return false;
    const dumpi_signature *origin =
        definition->comm.origin < 0 ? NULL : signature_table[definition->comm.origin];
    return !(origin && origin->pattern == DUMPI_PATTERN_COPY) &&
           stage_has_room(&self->staged, (record_room){0, definition_bound(definition)});
}

bool store_define(recording *self, const dumpi_definition *definition) {
    bool is_kept =
        has_room_to_define(self, definition_bound(definition)) || outlives_records(self, definition);
    if (is_kept)
        stage_define(&self->staged, definition, self->clock.latest);
    return is_kept;
}

void store_define_datatype(recording *self, int64_t id, int64_t size) {
    if (has_room_to_define(self, DATATYPE_DEFINITION_BOUND))
        stage_define_datatype(&self->staged, id, size, self->clock.latest);
}

void store_detach_memory(const recording *self) {
    for (const mapping *shared = self->mappings; shared < self->mappings + MAPPING_LIMIT; shared++) {
        mapping copy = shared->start ? map_privately(shared->size) : (mapping){0};
        if (copy.start) {
            memcpy(copy.start, shared->start, copy.size);
            pages_move(copy.start, copy.size, shared->start);
        }
    }
}
