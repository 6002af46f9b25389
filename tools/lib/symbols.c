#include "lib/symbols.h"

#include "lib/debuginfo.h"
#include "lib/memory.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/table.h"
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct module {
    char *path, *build_id;
    debuginfo *info; /* NULL if the file is of no use */
    char *complaint; /* why, until that has been said */
    table lines;     /* debuginfo_line by offset */
} module;

struct symbols {
    ARRAY_OF(module *) modules; /* a view lists those that it has needed, and owns none */
    pthread_mutex_t lock;       /* of the whole, for its views */
    symbols *whole;             /* NULL unless this is a view */
    table places;               /* of a view, by address */
};

symbols *symbols_new(void) {
    debuginfo_prepare();
    symbols *known = memory_zeroed(1, sizeof *known);
    *known = (symbols){.lock = PTHREAD_MUTEX_INITIALIZER};
    return known;
}

symbols *symbols_share(symbols *whole) {
    symbols *view = memory_zeroed(1, sizeof *view);
    *view = (symbols){.whole = whole, .places = TABLE_OF(code_place)};
    return view;
}

static void free_module(module *item) {
    size_t position = 0;
    for (debuginfo_line *line; (line = table_next(&item->lines, &position));) {
        free(line->function);
        free(line->file);
    }
    table_free(&item->lines);
    debuginfo_close(item->info);
    free(item->path);
    free(item->build_id);
    free(item->complaint);
    free(item);
}

void symbols_free(symbols *known) {
    if (!known)
        return;
    for (size_t i = 0; !known->whole && i < known->modules.count; i++)
        free_module(known->modules.items[i]);
    free(known->modules.items);
    table_free(&known->places);
    free(known);
}

static void complain(module *item) {
    if (item->complaint)
        message_say("%s", item->complaint);
    free(item->complaint);
    item->complaint = NULL;
}

void symbols_tell(const symbols *view) {
    for (size_t i = 0; view && i < view->modules.count; i++)
        complain(view->modules.items[i]);
}

static module *module_of(symbols *known, const dumpi_code_address *code) {
    for (size_t i = 0; i < known->modules.count; i++) {
        module *item = known->modules.items[i];
        if (strcmp(item->build_id, code->build_id) == 0 && strcmp(item->path, code->file) == 0)
            return item;
    }
    module *item;
    if (known->whole) {
        item = module_of(known->whole, code);
    } else {
        item = memory_zeroed(1, sizeof *item);
        *item = (module){.path = memory_copy_text(code->file),
                         .build_id = memory_copy_text(code->build_id),
                         .lines = TABLE_OF(debuginfo_line)};
        item->info = debuginfo_open(code->file, code->build_id, &item->complaint);
    }
    return *ARRAY_ADD(known->modules) = item;
}

static code_place find_place(symbols *known, const dumpi_trace *trace, uint64_t address, bool is_return) {
    const dumpi_code_address *code = dumpi_trace_code_address(trace, address);
    if (!code || !*code->file)
        return (code_place){.offset = address};
    module *item = module_of(known, code);
    if (!known->whole)
        complain(item);
    table_key key = TABLE_KEY((int64_t)code->offset, is_return);
    debuginfo_line *line = table_find(&item->lines, key);
    if (!line) {
        line = table_at(&item->lines, key);
        /* A return address lies just past its call, which may be the last instruction of a line. */
        if (item->info)
            *line = debuginfo_find(item->info, code->offset - is_return, is_return);
    }
    return (code_place){line->function, line->file, line->number, item->path, code->offset};
}

static code_place look_up(symbols *known, const dumpi_trace *trace, uint64_t address, bool is_return) {
    if (!known->whole)
        return find_place(known, trace, address, is_return);
    table_key key = TABLE_KEY((int64_t)address, is_return);
    code_place *place = table_find(&known->places, key);
    if (!place) {
        place = table_at(&known->places, key);
        pthread_mutex_lock(&known->whole->lock);
        *place = find_place(known, trace, address, is_return);
        pthread_mutex_unlock(&known->whole->lock);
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
        escape_plain(out, place->function);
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
