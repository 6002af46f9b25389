#include "lib/kept_names.h"

#include "lib/message.h"
#include <stdlib.h>

static table_key key_of(const char *path, const char *build_id) {
    table_key key = table_key_of_text(*build_id ? build_id : path);
    key.parts[0] ^= *build_id != '\0';
    return key;
}

kept_module *kept_names_find(const kept_names *all, const char *path, const char *build_id) {
    return table_find(&all->modules, key_of(path, build_id));
}

void *kept_names_take(kept_names *all, size_t size) {
    void *bytes = arena_take(&all->storage, size);
    if (!bytes)
        exit(message_fail("out of memory"));
    return bytes;
}

kept_module *kept_names_module(kept_names *all, const char *path, const char *build_id) {
    all->modules.value_size = sizeof(kept_module);
    kept_module *module = table_at(&all->modules, key_of(path, build_id));
    if (!module->path) {
        const char *text = *build_id ? build_id : path;
        const char *copy = memcpy(kept_names_take(all, strlen(text) + 1), text, strlen(text) + 1);
        *module = (kept_module){.build_id = *build_id ? copy : "",
                                .path = *build_id ? "" : copy,
                                .lines = TABLE_OF(const code_line *)};
    }
    return module;
}

void kept_names_free(kept_names *all) {
    kept_module *module;
    for (size_t at = 0; (module = table_next(&all->modules, &at));)
        table_free(&module->lines);
    table_free(&all->modules);
    arena_free(&all->storage);
}
