#include "support/coverage.h"

#include "base/buffer.h"
#include <fnmatch.h>
#include <stdlib.h>

#define PREFIX "PMPI_"

static int compare_names(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* Names in capitals are Fortran's. */
static bool is_call(const char *name) {
    static const char *const unwrapped[] = {DUMPI_UNWRAPPED};
    for (size_t i = 0; i < COUNT_OF(unwrapped); i++)
        if (fnmatch(unwrapped[i], name, 0) == 0)
            return false;
    return strpbrk(name, "abcdefghijklmnopqrstuvwxyz") && name[strlen(name) - 1] != '_';
}

coverage coverage_of(const symbols *library, call_names wrapped, buffer *lacking_names) {
    coverage found = {.spare = wrapped.count};
    buffer lacking = {0};
    for (const symbol *each = library->table, *end = each + symbols_count(library); each < end; each++) {
        const char *full = symbol_name(library, each);
        if (!starts_with(full, PREFIX) || !symbol_is_function(each) || symbols_find(library, full) != each)
            continue;
        const char *name = full + strlen(PREFIX);
        if (bsearch(&name, wrapped.names, wrapped.count, sizeof name, compare_names)) {
            found.spare--;
        } else if (is_call(name)) {
            found.lacking++;
            buffer_append(&lacking, &name, sizeof name);
        }
    }
    const char **names = (const char **)lacking.bytes;
    if (lacking_names && names && !lacking.failed) {
        qsort(names, found.lacking, sizeof *names, compare_names);
        for (size_t i = 0; i < found.lacking; i++)
            buffer_printf(lacking_names, "%sMPI_%s", i ? " " : "", names[i]);
    }
    buffer_free(&lacking);
    return found;
}
