#include "lib/names.h"

#include "lib/memory.h"
#include "lib/symbols.h"
#include "lib/units.h"
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

struct names {
    symbols *code;
    pthread_mutex_t lock;
};

names *names_new(void) {
    names *known = memory_zeroed(1, sizeof *known);
    *known = (names){symbols_new(), PTHREAD_MUTEX_INITIALIZER};
    return known;
}

void names_free(names *known) {
    symbols_free(known->code);
    free(known);
}

static char *take_text(output *text) {
    char *copy = memory_copy_text(output_string(text));
    output_free(text);
    return copy;
}

char *names_of_site(names *known, const dumpi_trace *trace, uint64_t site) {
    output text = output_in_memory();
    pthread_mutex_lock(&known->lock);
    code_place place = symbols_of_site(known->code, trace, site);
    symbols_print(&text, &place);
    pthread_mutex_unlock(&known->lock);
    return take_text(&text);
}

char *names_of_region(names *known, const dumpi_trace *trace, uint64_t key) {
    pthread_mutex_lock(&known->lock);
    const char *name = symbols_name_of(known->code, trace, key);
    char *copy = name ? memory_copy_text(name) : memory_printf("0x%" PRIx64, key);
    pthread_mutex_unlock(&known->lock);
    return copy;
}

char *names_of_scope(const dumpi_scope *scope) {
    if (scope->is_self || (scope->kind == DUMPI_KIND_COMM && !scope->id))
        return memory_copy_text(scope->name);
    const char *kind = scope->kind == DUMPI_KIND_COMM  ? "comm"
                       : scope->kind == DUMPI_KIND_WIN ? "window"
                                                       : "file";
    output text = output_in_memory();
    output_printf(&text, "%s %u%s%s (", kind, scope->id, *scope->name ? " " : "", scope->name);
    if (scope->origin)
        output_printf(&text, "%s, ", scope->origin->name);
    uint64_t size = (uint64_t)scope->sizes[0] + scope->sizes[1];
    output_printf(&text, "%" PRIu64 " rank%s", size, units_plural(size));
    if (scope->repeats > 1)
        output_printf(&text, ", made %s times", units_count(scope->repeats).text);
    output_char(&text, ')');
    return take_text(&text);
}
