/* The threads' memory: in the .live file where that is possible, and ordinary memory otherwise. */
#include "recorder/store_private.h"

#include "codec/extension.h"
#include "config/settings.h"
#include <errno.h>
#include <sys/mman.h>
#include <time.h>

enum {
    FIRST_SCRATCH = 16 << 10,
    MOST_WHILE_WAITING = 2 << 20,
    FULL_SIZED_STAGES = 8, /* further threads get an eighth, so that many of them still take little memory */
};

static mapping map_privately(size_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? (mapping){0} : (mapping){start, size};
}

static mapping map_memory(block_type type, size_t size) {
    uint64_t offset;
    void *start = store_is_writable() ? journal_map(&store.log, type, size, &offset) : NULL;
    return start ? (mapping){start, size} : map_privately(size);
}

static void unmap(mapping *range) {
    if (range->size)
        munmap(range->start, range->size);
    *range = (mapping){0};
}

static size_t usual_stage_size(const recording *self) {
    uint64_t wanted = configured.buffer_size / (self->ordinal < FULL_SIZED_STAGES ? 1 : 8);
    return journal_stage_size(configured.keep_bytes, wanted < STAGE_LARGEST ? (size_t)wanted : STAGE_LARGEST);
}

/* A stage in an earlier .live file was copied to the new one with its counts. One in memory was not. */
static void carry_counts(const recording *self, stage_header *to) {
    stage_header *from = self->staged.header;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        uint64_t calls = PEEK(from->called[label]);
        if (self->home)
            store.former_counts[label] += calls;
        else if (calls)
            POKE(to->called[label], calls);
    }
}

/* The stage must be empty or flushed, and no call open. Without memory the thread stays where it is. */
static void move_in(recording *self) {
    record_room capacity = stage_capacity(usual_stage_size(self), (record_room){0});
    mapping fresh[] = {[MAPPING_HEADER] = map_memory(BLOCK_STAGE, sizeof(stage_header)),
                       [MAPPING_STAGE] = map_memory(BLOCK_MEMORY, capacity.body + capacity.extension),
                       [MAPPING_SCRATCH] = map_memory(BLOCK_MEMORY, FIRST_SCRATCH)};
    stage_header *header = fresh[MAPPING_HEADER].start;
    if (!header || !fresh[MAPPING_STAGE].start || !fresh[MAPPING_SCRATCH].start) {
        for (size_t i = 0; i < COUNT_OF(fresh); i++)
            unmap(&fresh[i]);
        return;
    }
    if (self->staged.header)
        carry_counts(self, header);
    for (size_t i = 0; i < MAPPING_LIMIT; i++)
        unmap(&self->mappings[i]);
    memcpy(self->mappings, fresh, sizeof fresh);
    stage_init(&self->staged, header, store.stages++, fresh[MAPPING_STAGE].start, capacity);
    self->scratch = fresh[MAPPING_SCRATCH].start;
    self->scratch_capacity = FIRST_SCRATCH;
    self->clock.span = 0; /* the next reading sets the stage's era */
    self->home = store.home;
}

/* The first thread always gets in: other ranks wait for this one in MPI_Init. */
static void move_into_reserve(recording *self) {
    static stage_header header;
    static uint64_t memory[3][STAGE_SMALLEST / sizeof(uint64_t)];
    self->mappings[MAPPING_HEADER].start = &header;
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

bool store_admit(recording *self) {
    if (!store_lock())
        return false;
    if (store.ender && store.ender != &this_thread && PEEK(store.phase) == STORE_FINISHED)
        await_the_end();
    bool is_behind = PEEK(store.phase) == STORE_FINISHED || self->home != store.home;
    if (!self->staged.header || (is_behind && !self->level && store_flush(self)))
        move_in(self);
    if (!self->staged.header && self->ordinal == 0)
        move_into_reserve(self);
    if (!self->staged.header)
        store_add_loss("a thread's calls were left out for lack of memory");
    store_unlock();
    return self->staged.header != NULL;
}

static bool enlarge(recording *self, size_t size, record_room room) {
    record_room capacity = stage_capacity(size, room);
    mapping larger = map_memory(BLOCK_MEMORY, capacity.body + capacity.extension);
    if (!larger.start) {
        store_add_loss("calls were left out for lack of memory");
        return false;
    }
    stage_move(&self->staged, larger.start, capacity);
    unmap(&self->mappings[MAPPING_STAGE]);
    self->mappings[MAPPING_STAGE] = larger;
    return true;
}

static bool make_room_while_waiting(recording *self, record_room room, bool essential) {
    const stage_status *status = &self->staged.header->status;
    if (store.has_given_up)
        return false;
    if (status->body_capacity >= MOST_WHILE_WAITING && !essential) {
        store_add_loss("calls before MPI_Init were left out, since they filled their memory");
        return false;
    }
    return enlarge(
        self, 2 * (size_t)status->body_capacity,
        (record_room){status->body_capacity + room.body, status->extension_capacity + room.extension});
}

static bool make_room(recording *self, record_room room) {
    const stage_status *status = &self->staged.header->status;
    if (!store_flush(self))
        return false;
    stage_reset(&self->staged, status->cpu_era, status->wall_era);
    /* Twice the need, so that ever larger calls cost few mappings. */
    return stage_has_room(&self->staged, room) ||
           enlarge(self, status->body_capacity, (record_room){2 * room.body, 2 * room.extension});
}

bool store_make_room(recording *self, record_room room, bool essential) {
    if (!store_lock())
        return false;
    bool made = PEEK(store.phase) == STORE_WAITING ? make_room_while_waiting(self, room, essential)
                                                   : make_room(self, room);
    store_unlock();
    return made;
}

void store_enter_era(recording *self, int16_t cpu_era, int16_t wall_era) {
    if (!store_lock())
        return;
    if (!store_flush(self) && PEEK(store.phase) == STORE_WAITING &&
        stage_committed(&self->staged) > PEEK(self->staged.header->status.first))
        store_add_loss("calls more than 18 hours before MPI_Init were left out");
    stage_reset(&self->staged, cpu_era, wall_era);
    store_unlock();
}

bool store_grow_scratch(recording *self, size_t size) {
    size_t slot = MAPPING_SCRATCH;
    while (slot < MAPPING_LIMIT && self->mappings[slot].start)
        slot++;
    if (slot == MAPPING_LIMIT || !store_lock())
        return false;
    mapping larger = self->mappings[slot] = map_memory(BLOCK_MEMORY, 2 * self->scratch_capacity + size);
    if (larger.start) {
        self->scratch = larger.start;
        self->scratch_capacity = larger.size;
    }
    store_unlock();
    return larger.start != NULL;
}

void store_define(recording *self, const dumpi_definition *definition) {
    record_room room = {0, definition_bound(definition)};
    if (stage_has_room(&self->staged, room) || store_make_room(self, room, true))
        stage_define(&self->staged, definition, self->clock.latest);
}

void store_detach_memory(const recording *self) {
    for (const mapping *shared = self->mappings; shared < self->mappings + MAPPING_LIMIT; shared++) {
        mapping copy = shared->start ? map_privately(shared->size) : (mapping){0};
        if (copy.start) {
            memcpy(copy.start, shared->start, copy.size);
            mremap(copy.start, copy.size, copy.size, MREMAP_MAYMOVE | MREMAP_FIXED, shared->start);
        }
    }
}
