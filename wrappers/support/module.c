#include "support/module.h"

#include <stdio.h>
#include <stdlib.h>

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

static size_t padded(size_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static void read_build_id(const uint8_t *notes, size_t size, size_t alignment, char text[BUILD_ID_TEXT]) {
    ElfW(Nhdr) head;
    for (size_t at = 0; at + sizeof head <= size;) {
        memcpy(&head, notes + at, sizeof head);
        size_t content = padded(at + sizeof head + head.n_namesz, alignment);
        if (head.n_type == NT_GNU_BUILD_ID && head.n_descsz < BUILD_ID_TEXT / 2 + 1 &&
            content + head.n_descsz <= size && head.n_namesz == sizeof "GNU")
            for (size_t i = 0; i < head.n_descsz; i++)
                sprintf(text + 2 * i, "%02x", notes[content + i]);
        at = padded(content + head.n_descsz, alignment);
    }
}

void module_build_id(const module *of, char text[BUILD_ID_TEXT]) {
    *text = '\0';
    for (const ElfW(Phdr) *segment = of->segments; segment < of->segments + of->segment_count; segment++)
        if (segment->p_type == PT_NOTE)
            read_build_id((const uint8_t *)(of->bias + segment->p_vaddr), segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4, text);
}

char *module_absolute_path(const char *path) {
    return realpath(*path ? path : "/proc/self/exe", NULL);
}

const char *module_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool module_is_binding(const char *path) {
    const char *name = module_file_name(path);
    return starts_with(name, "libfmpich") ||
           (starts_with(name, "libmpi") &&
            (strstr(name, "fort") || strstr(name, "_mpifh") || strstr(name, "_usempi")));
}
