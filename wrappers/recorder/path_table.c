#include "recorder/path_table.h"

#include "base/pages.h"
#include "container/path_log.h"
#include "recorder/store_private.h"
#include "support/linkage.h"
#include "support/symbols.h"
#include "support/unwind.h"
#include <limits.h>

enum {
    MOST_MODULES = 4096,
    MOST_FRAMES = 1 << 18,
    KEPT_FOR_SITES = 1 << 14,
    KEPT_FROM_FUNCTIONS = 3 << 14,
    BUCKET_BITS = 15,
    SITE_BUCKET_BITS = 11
};

typedef struct known_frame {
    uint64_t site;
    uint32_t caller, next; /* in its bucket */
    uint16_t flags;
    _Atomic uint16_t path; /* that ends in it */
} known_frame;

typedef struct known_site {
    uint64_t address;
    uint32_t next;
} known_site;

/* The store's lock guards all changes. Only what is used of it takes memory. */
typedef struct path_table {
    uint32_t module_count, modules_written;
    path_log logged;
    _Atomic uint32_t buckets[1 << BUCKET_BITS];
    uint32_t site_buckets[1 << SITE_BUCKET_BITS];
    char file[PATH_MAX], build_id[BUILD_ID_TEXT];
    uint8_t news[LIMIT_PATH_DEPTH * LOGGED_FRAME_BOUND + LOGGED_PATH_BOUND];
    known_module modules[MOST_MODULES];
    known_frame frames[MOST_FRAMES + 1];
    known_site sites[MOST_FRAMES + 1];
} path_table;

static path_table *_Atomic table;

/* NULL, without the lock, if nothing can be added. */
static path_table *lock_table(void) {
    if (!store_lock())
        return NULL;
    if (!table)
        table = pages_map_sparse(sizeof *table);
    path_table *all = table;
    if (!all)
        store_unlock();
    return all;
}

/* ---- Modules ---- */

static const known_module *find_module(uint64_t identity) {
    path_table *all = lock_table();
    if (!all)
        return NULL;
    const known_module *found = NULL;
    for (uint32_t i = 0; i < all->module_count && !found; i++)
        found = all->modules[i].identity == identity ? &all->modules[i] : NULL;
    store_unlock();
    return found;
}

static const known_module *add_module(path_table *all, const module *holder, known_module made) {
    for (const known_module *each = all->modules; each < all->modules + all->module_count; each++) {
        if (each->identity == made.identity)
            return each;
        if (each->start < made.end && made.start < each->end && each->tag >= made.tag)
            made.tag = each->tag + MODULE_TAG_STEP;
    }
    if (all->module_count == MOST_MODULES)
        return NULL;
    made.bias = holder->bias + made.tag;
    if (!made.is_left_out) {
        module_file(holder, all->file);
        module_build_id(holder, all->build_id);
        made.number = ++all->modules_written;
        store_write_fact(&(fact){.type = FACT_MODULE,
                                 .key = made.number,
                                 .offset = made.bias,
                                 .name = all->file,
                                 .value = all->build_id});
    }
    all->modules[all->module_count] = made;
    return &all->modules[all->module_count++];
}

/* The dynamic linker is asked outside the store's lock, so that the two locks have no order. */
static const known_module *module_of_code(uintptr_t address) {
    module holder;
    if (!module_holding(address, &holder) || !(module_segment(&holder, PT_LOAD, address)->p_flags & PF_X))
        return NULL;
    uint64_t identity = module_identity(&holder);
    const known_module *known = find_module(identity);
    if (known)
        return known;
    bool is_own = linkage_is_own(&holder);
    known_module made = {.start = holder.start,
                         .end = holder.end,
                         .identity = identity,
                         .is_left_out = is_own || module_is_binding(holder.path),
                         .is_libc = module_is_libc(holder.path),
                         .is_dynamic = *holder.path || module_segment(&holder, PT_INTERP, 0)};
    made.may_be_unloaded = !is_own && !made.is_libc && !symbols_is_needed_by_program(&holder);
    path_table *all = lock_table();
    if (!all)
        return NULL;
    known = add_module(all, &holder, made);
    store_unlock();
    return known;
}

/* A return address may lie just past the end of its function. */
code_address code_address_of(uintptr_t address, bool is_interrupted) {
    uintptr_t inside = address - !is_interrupted;
    code_address code = {address, module_of_code(inside), .is_interrupted = is_interrupted,
                         .starts_fiber = !is_interrupted && address == unwind_fiber_start()};
    if (code.module)
        code.rule = cfi_rule_at(inside);
    return code;
}

/* ---- Frames and paths ---- */

static known_frame frame_of(const code_address *code, uint32_t caller, bool is_cut) {
    return (known_frame){.site = code->address + code->module->tag,
                         .caller = caller,
                         .flags = (uint16_t)((is_cut && !caller ? DUMPI_FRAME_CUT : 0) |
                                             (code->is_interrupted ? DUMPI_FRAME_INTERRUPTED : 0))};
}

static _Atomic uint32_t *bucket_of(path_table *all, const known_frame *frame) {
    return &all->buckets[hash_slot(frame->site ^ (uint64_t)frame->caller << 24, BUCKET_BITS)];
}

static bool is_same(const known_frame *one, const known_frame *other) {
    return one->site == other->site && one->caller == other->caller && one->flags == other->flags;
}

/* Follows the frames from the outermost as far as they are known, and lowers `path->depth` to those left. */
static uint32_t last_known(path_table *all, walked_path *path) {
    uint32_t caller = 0;
    for (uint32_t *hint = path->hints; path->depth; path->depth--, hint++) {
        known_frame wanted = frame_of(path->frames[path->depth - 1], caller, path->is_cut);
        uint32_t number = *hint;
        if (!number || !is_same(&all->frames[number], &wanted)) {
            number = atomic_load_explicit(bucket_of(all, &wanted), memory_order_acquire);
            while (number && !is_same(&all->frames[number], &wanted))
                number = all->frames[number].next;
        }
        if (!number)
            break;
        caller = *hint = number;
    }
    return caller;
}

static uint16_t known_path(path_table *all, walked_path path) {
    uint32_t number = last_known(all, &path);
    return path.depth ? 0 : atomic_load(&all->frames[number].path);
}

/* 0 if it is new, and then the next frame must be its first. */
static uint32_t site_number(path_table *all, uint64_t address) {
    uint32_t *bucket = &all->site_buckets[hash_slot(address, SITE_BUCKET_BITS)], number = *bucket;
    while (number && all->sites[number].address != address)
        number = all->sites[number].next;
    if (!number) {
        all->sites[all->logged.sites + 1] = (known_site){address, *bucket};
        *bucket = all->logged.sites + 1;
    }
    return number;
}

static uint8_t *add_frame(path_table *all, uint8_t *at, const code_address *code, uint32_t caller,
                          bool is_cut) {
    uint32_t number = all->logged.frames + 1;
    known_frame *made = &all->frames[number];
    *made = frame_of(code, caller, is_cut);
    _Atomic uint32_t *bucket = bucket_of(all, made);
    made->next = PEEK(*bucket);
    atomic_store_explicit(bucket, number, memory_order_release);
    const known_module *in = code->module;
    logged_site site = {site_number(all, made->site), in->number, made->site - in->bias,
                        code->rule.function + in->tag - in->bias, code->rule.function != 0};
    return path_log_frame(&all->logged, at, caller, made->flags, site);
}

/* The trace has the path before any call can have its number. */
static uint16_t add_path(path_table *all, walked_path path, uint32_t spared) {
    uint32_t frame = last_known(all, &path);
    uint16_t number = path.depth ? 0 : PEEK(all->frames[frame].path);
    if (number || all->logged.paths + spared >= LIMIT_PATHS ||
        all->logged.frames + path.depth + spared > MOST_FRAMES)
        return number;
    uint8_t *at = all->news;
    for (; path.depth; frame = all->logged.frames)
        at = add_frame(all, at, path.frames[--path.depth], frame, path.is_cut);
    at = path_log_path(&all->logged, at, frame);
    store_add_paths(all->news, (size_t)(at - all->news));
    number = (uint16_t)all->logged.paths;
    atomic_store(&all->frames[frame].path, number);
    return number;
}

uint16_t path_table_number(walked_path path) {
    uint16_t number = path.depth ? known_path(table, path) : 0;
    path_table *all = path.depth && !number ? lock_table() : NULL;
    if (!all)
        return number;
    number = add_path(all, path, path.is_of_function ? KEPT_FROM_FUNCTIONS : KEPT_FOR_SITES);
    if (!number)
        number = add_path(
            all, (walked_path){path.frames, 1, path.is_cut || path.depth > 1, .hints = path.hints}, 0);
    store_unlock();
    return number;
}
