#include "print/symbols.h"

#include "frame/memory.h"
#include "frame/path.h"
#include "frame/table.h"
#include "print/debuginfo.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct module {
    char *path, *build_id;
    debuginfo *info; /* NULL if the file is of no use */
    table lines;     /* debuginfo_line by offset */
} module;

struct symbols {
    ARRAY_OF(module) modules;
};

symbols *symbols_new(void) {
    return memory_zeroed(1, sizeof(symbols));
}

void symbols_free(symbols *known) {
    for (size_t i = 0; i < known->modules.count; i++) {
        module *item = &known->modules.items[i];
        size_t position = 0;
        for (debuginfo_line *line; (line = table_next(&item->lines, &position));) {
            free(line->function);
            free(line->file);
        }
        table_free(&item->lines);
        debuginfo_close(item->info);
        free(item->path);
        free(item->build_id);
    }
    free(known->modules.items);
    free(known);
}

static module *module_of(symbols *known, const dumpi_code_address *code) {
    for (size_t i = 0; i < known->modules.count; i++) {
        module *item = &known->modules.items[i];
        if (strcmp(item->build_id, code->build_id) == 0 && strcmp(item->path, code->file) == 0)
            return item;
    }
    module *item = ARRAY_ADD(known->modules);
    *item = (module){memory_copy_text(code->file), memory_copy_text(code->build_id),
                     debuginfo_open(code->file, code->build_id), TABLE_OF(debuginfo_line)};
    return item;
}

static code_place look_up(symbols *known, const dumpi_trace *trace, uint64_t address, bool is_return) {
    const dumpi_code_address *code = dumpi_trace_code_address(trace, address);
    if (!code || !*code->file)
        return (code_place){.offset = address};
    module *item = module_of(known, code);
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
