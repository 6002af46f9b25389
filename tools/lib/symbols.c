#include "lib/symbols.h"

#include "lib/debuginfo.h"
#include "lib/path.h"
#include <inttypes.h>
#include <pthread.h>

typedef struct module {
    char *path, *build_id;
    debuginfo *info; /* NULL if the file is of no use */
    char *complaint; /* why */
    table lines;     /* code_place by offset */
} module;

static ARRAY_OF(module) modules;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static module *module_of(const dumpi_code_address *code) {
    for (size_t i = 0; i < modules.count; i++) {
        module *item = &modules.items[i];
        if (strcmp(item->build_id, code->build_id) == 0 && strcmp(item->path, code->file) == 0)
            return item;
    }
    module *item = ARRAY_ADD(modules);
    *item = (module){.path = memory_copy_text(code->file),
                     .build_id = memory_copy_text(code->build_id),
                     .lines = TABLE_OF(code_place)};
    item->info = debuginfo_open(code->file, code->build_id, &item->complaint);
    return item;
}

static void fill(code_place *place, const debuginfo_line *line, const char *path, uint64_t offset) {
    *place = (code_place){.function = line->function,
                          .file = line->file,
                          .line = line->number,
                          .module = path,
                          .offset = offset};
    if (line->function)
        place->label = line->function;
    else
        place->label = memory_printf("%s%s0x%" PRIx64, path ? path_base(path) : "", path ? "+" : "", offset);
    place->name = line->function
                      ? memory_printf("%.*s", (int)strcspn(line->function + 1, "(") + 1, line->function)
                      : place->label;
    if (line->outer) {
        code_place *outer = memory_zeroed(1, sizeof *outer);
        fill(outer, line->outer, path, offset);
        place->outer = outer;
    }
}

static code_place find_place(symbols *known, const dumpi_code_address *code, bool is_return) {
    pthread_mutex_lock(&lock);
    module *item = module_of(code);
    if (item->complaint)
        words_add_unique(&known->complaints, item->complaint);
    table_key key = TABLE_KEY((int64_t)code->offset, is_return);
    code_place *place = table_find(&item->lines, key);
    if (!place) {
        debuginfo_line line = {0};
        /* A return address lies just past its call, which may be the last instruction of a line. */
        if (item->info)
            line = debuginfo_find(item->info, code->offset - is_return, is_return);
        place = table_at(&item->lines, key);
        fill(place, &line, item->path, code->offset);
    }
    code_place found = *place;
    pthread_mutex_unlock(&lock);
    return found;
}

static code_place look_up(symbols *known, const dumpi_trace *trace, uint64_t address, bool is_return) {
    int32_t rank = dumpi_trace_describe(trace)->rank;
    if (!known->places.count || known->rank != rank) {
        table_free(&known->places);
        known->places = TABLE_OF(code_place);
        known->rank = rank;
    }
    table_key key = TABLE_KEY((int64_t)address, is_return);
    code_place *place = table_find(&known->places, key);
    if (!place) {
        const dumpi_code_address *code = dumpi_trace_code_address(trace, address);
        place = table_at(&known->places, key);
        if (code && *code->file)
            *place = find_place(known, code, is_return);
        else
            fill(place, &(debuginfo_line){0}, NULL, address);
    }
    return *place;
}

code_place symbols_of_site(symbols *known, const dumpi_trace *trace, uint64_t site) {
    return look_up(known, trace, site, true);
}

const char *symbols_name_of(symbols *known, const dumpi_trace *trace, uint64_t key) {
    const char *resolved = look_up(known, trace, key, false).function;
    return resolved ? resolved : dumpi_trace_function_name(trace, key);
}

void symbols_print(output *out, const code_place *place) {
    if (place->function) {
        escape_plain(out, place->name);
        output_text(out, " (");
    }
    if (place->file) {
        escape_plain(out, path_base(place->file));
        output_char(out, ':');
        output_signed(out, place->line);
    } else {
        escape_plain(out, place->module ? path_base(place->module) : "");
        output_printf(out, "%s0x%" PRIx64, place->module ? "+" : "", place->offset);
    }
    if (place->function)
        output_char(out, ')');
}

char *symbols_site_text(symbols *known, const dumpi_trace *trace, uint64_t site) {
    output text = output_in_memory();
    code_place place = symbols_of_site(known, trace, site);
    symbols_print(&text, &place);
    return output_release(&text);
}

char *symbols_region_text(symbols *known, const dumpi_trace *trace, uint64_t key) {
    const char *name = symbols_name_of(known, trace, key);
    return name ? memory_copy_text(name) : memory_printf("0x%" PRIx64, key);
}

void symbols_json(json *to, const char *key, const code_place *place) {
    json_open(to, key, '{');
    json_text(to, "function", place->function);
    json_text(to, "file", place->file);
    if (place->file)
        json_signed(to, "line", place->line);
    json_text(to, "module", place->module);
    json_unsigned(to, place->module ? "offset" : "address", place->offset);
    json_close(to, '}');
}
