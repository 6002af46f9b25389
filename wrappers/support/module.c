#include "support/module.h"

#include "base/buffer.h"
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct search {
    uintptr_t address;
    module *found;
} search;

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

static int look_in(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    const search *asked = context;
    module *found = asked->found;
    *found = (module){.path = info->dlpi_name, .bias = info->dlpi_addr, .start = UINTPTR_MAX};
    bool holds = false;
    const ElfW(Phdr) *end = info->dlpi_phdr + info->dlpi_phnum;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < end; segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        holds |= asked->address - start < segment->p_memsz;
        found->start = start < found->start ? start : found->start;
        found->end = start + segment->p_memsz;
    }
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; holds && segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            read_build_id((const uint8_t *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                          segment->p_align == 8 ? 8 : 4, found->build_id);
    return holds;
}

bool module_holding(uintptr_t address, module *out) {
    return dl_iterate_phdr(look_in, &(search){address, out}) != 0;
}

static int list_path(struct dl_phdr_info *info, size_t size, void *paths) {
    (void)size;
    if (*info->dlpi_name)
        buffer_append(paths, info->dlpi_name, strlen(info->dlpi_name) + 1);
    return 0;
}

/* The paths are copied first, because dlopen() inside dl_iterate_phdr() can deadlock. */
bool module_each(const char *prefix, bool (*visit)(void *handle, void *context), void *context) {
    buffer paths = {0};
    dl_iterate_phdr(list_path, &paths);
    bool done = false;
    for (size_t at = 0; !done && at < paths.length; at += strlen((char *)paths.bytes + at) + 1) {
        const char *path = (char *)paths.bytes + at;
        void *handle =
            starts_with(module_file_name(path), prefix) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (handle) {
            done = visit(handle, context);
            dlclose(handle);
        }
    }
    buffer_free(&paths);
    dlerror(); /* the program must not find our failures there */
    return done;
}

char *module_absolute_path(const char *path) {
    return realpath(*path ? path : "/proc/self/exe", NULL);
}

const char *module_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
