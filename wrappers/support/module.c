#include "support/module.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct visitor {
    bool (*visit)(const module *, void *);
    void *context;
} visitor;

typedef struct search {
    uintptr_t address;
    module *found;
} search;

static int describe(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    const visitor *asked = context;
    module each = {info->dlpi_name, info->dlpi_addr, UINTPTR_MAX, 0, info->dlpi_phdr, info->dlpi_phnum};
    for (const ElfW(Phdr) *segment = each.segments; segment < each.segments + each.segment_count; segment++) {
        uintptr_t start = each.bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            each.start = start < each.start ? start : each.start;
            each.end = start + segment->p_memsz;
        }
    }
    return asked->visit(&each, asked->context);
}

bool module_each(bool (*visit)(const module *each, void *context), void *context) {
    return dl_iterate_phdr(describe, &(visitor){visit, context}) != 0;
}

const ElfW(Phdr) * module_segment(const module *of, ElfW(Word) type, uintptr_t address) {
    for (const ElfW(Phdr) *segment = of->segments; segment < of->segments + of->segment_count; segment++)
        if (segment->p_type == type &&
            (type != PT_LOAD || address - (of->bias + segment->p_vaddr) < segment->p_memsz))
            return segment;
    return NULL;
}

static bool holds(const module *each, void *context) {
    const search *asked = context;
    *asked->found = *each;
    return module_segment(each, PT_LOAD, asked->address) != NULL;
}

bool module_holding(uintptr_t address, module *out) {
    return module_each(holds, &(search){address, out});
}

static bool take_first(const module *first, void *out) {
    *(module *)out = *first;
    return true;
}

module module_program(void) {
    module program = {0};
    module_each(take_first, &program);
    return program;
}

static size_t padded(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static const uint8_t *find_note(const uint8_t *notes, size_t size, size_t alignment, const char *owner,
                                ElfW(Word) type, size_t *length) {
    ElfW(Nhdr) head;
    for (size_t at = 0; at + sizeof head <= size;) {
        memcpy(&head, notes + at, sizeof head);
        size_t content = padded(at + sizeof head + head.n_namesz, alignment);
        *length = head.n_descsz;
        if (head.n_type == type && content + head.n_descsz <= size && head.n_namesz == strlen(owner) + 1 &&
            memcmp(notes + at + sizeof head, owner, head.n_namesz) == 0)
            return notes + content;
        at = padded(content + head.n_descsz, alignment);
    }
    return NULL;
}

const uint8_t *module_note(const module *of, const char *owner, ElfW(Word) type, size_t *length) {
    const uint8_t *found = NULL;
    for (const ElfW(Phdr) *segment = of->segments; !found && segment < of->segments + of->segment_count;
         segment++)
        if (segment->p_type == PT_NOTE)
            found = find_note((const uint8_t *)(of->bias + segment->p_vaddr), segment->p_memsz,
                              segment->p_align == 8 ? 8 : 4, owner, type, length);
    return found;
}

void module_build_id(const module *of, char text[BUILD_ID_TEXT]) {
    size_t length;
    const uint8_t *id = module_note(of, "GNU", NT_GNU_BUILD_ID, &length);
    *text = '\0';
    for (size_t i = 0; id && length <= BUILD_ID_TEXT / 2 && i < length; i++)
        sprintf(text + 2 * i, "%02x", id[i]);
}

uint64_t module_identity(const module *of) {
    size_t length = 0;
    const uint8_t *id = module_note(of, "GNU", NT_GNU_BUILD_ID, &length);
    uint64_t identity = hash_text(of->start, of->path);
    for (size_t i = 0; id && i < length; i++)
        identity = hash_pair(identity, id[i]);
    return identity;
}

typedef struct task {
    void (*run)(void *);
    void *context;
} task;

/* The dynamic linker holds the lock under which it unmaps. */
static int run_once(struct dl_phdr_info *info, size_t size, void *context) {
    (void)info, (void)size;
    const task *asked = context;
    asked->run(asked->context);
    return 1;
}

void module_while_loaded(void (*run)(void *context), void *context) {
    dl_iterate_phdr(run_once, &(task){run, context});
}

static int take_unloads(struct dl_phdr_info *info, size_t size, void *out) {
    (void)size;
    *(uint64_t *)out = info->dlpi_subs;
    return 1;
}

uint64_t module_unloads(void) {
    uint64_t unloads = 0;
    dl_iterate_phdr(take_unloads, &unloads);
    return unloads;
}

static int take_loads(struct dl_phdr_info *info, size_t size, void *out) {
    (void)size;
    *(uint64_t *)out = info->dlpi_adds;
    return 1;
}

uint64_t module_loads(void) {
    uint64_t loads = 0;
    dl_iterate_phdr(take_loads, &loads);
    return loads;
}

void module_file(const module *of, char out[PATH_MAX]) {
    static const char deleted[] = " (deleted)";
    const ElfW(Phdr) *first = module_segment(of, PT_LOAD, of->start);
    size_t page = (size_t)getpagesize();
    char mapped[64];
    snprintf(mapped, sizeof mapped, "/proc/self/map_files/%" PRIxPTR "-%zx", of->start / page * page,
             padded(of->start + (first ? first->p_filesz : 0), page));
    ssize_t length = readlink(mapped, out, PATH_MAX - 1);
    if (length > 0) {
        out[length] = '\0';
        char *suffix = strstr(out, deleted);
        if (suffix && !suffix[strlen(deleted)])
            *suffix = '\0';
    } else if (!realpath(*of->path ? of->path : "/proc/self/exe", out)) {
        snprintf(out, PATH_MAX, "%s", of->path);
    }
}

char *module_absolute_path(const char *path) {
    return realpath(*path ? path : "/proc/self/exe", NULL);
}

const char *module_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool module_is_libc(const char *path) {
    static const char *const names[] = {"libc.so", "libc-", "libpthread", "ld-", "ld64.so", "ld.so"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (starts_with(module_file_name(path), names[i]))
            return true;
    return false;
}

bool module_is_binding(const char *path) {
    const char *name = module_file_name(path);
    return starts_with(name, "libfmpich") ||
           (starts_with(name, "libmpi") &&
            (strstr(name, "fort") || strstr(name, "_mpifh") || strstr(name, "_usempi")));
}

char *module_shown_path(const module *of) {
    char *tidy = strstr(of->path, "/../") ? module_absolute_path(of->path) : NULL;
    return tidy ? tidy : strdup(of->path);
}
