#include "lib/symbols.h"

#include "lib/names_file.h"
#include "lib/path.h"
#include "lib/programs.h"
#include "lib/short_name.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <pthread.h>

/* Cap on a view's places, since it may pass through thousands of ranks. */
enum { MOST_PLACES = 1 << 16 };

typedef enum address_kind { IS_SITE, IS_KEY, IS_SAMPLE, IS_FRAME } address_kind;

typedef struct names_source {
    kept_names names;
    char *complaint;
} names_source;

/* What all threads and ranks share. */
typedef struct shared_place {
    code_place place;
    const char *complaint;
    bool deserves_hint;
} shared_place;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const names_source *source_at(const char *path, uint64_t run_id) {
    static table sources = {.value_size = sizeof(names_source *)};
    table_key key = table_key_of_text(path);
    key.parts[2] ^= (int64_t)run_id;
    names_source **source = (names_source **)table_at(&sources, key);
    if (!*source) {
        *source = memory_zeroed(1, sizeof **source);
        dumpi_error err = {0};
        if (!names_file_read(path, run_id, &(*source)->names, &err))
            (*source)->complaint = memory_printf("%s; its names are not used", err.message);
    }
    return *source;
}

/* Ranks that started in different seconds may have another prefix than their run. */
static const names_source *source_of(const dumpi_trace_info *about) {
    char *path = names_file_beside(about->path);
    const names_source *own = source_at(path, about->run_id);
    free(path);
    return own->names.modules.count || own->complaint || !symbols_names_of_run()
               ? own
               : source_at(symbols_names_of_run(), about->run_id);
}

/* Nobody rebuilds these to understand a program. */
static bool is_system_library(const char *path) {
    static const char *const patterns[] = {
        "ld-*.so*",
        "linux-vdso*",
        "lib@(c|m|dl|rt|pthread|stdc++|c++|gcc_s|gfortran|gomp|omp|iomp5|ffi)[.-]*",
        "lib@(mpi|mpich|open-pal|open-rte|dumpi)[._-]*",
        "mca_*.so",
        "MPI.*.so",
        "?(lib)python[0-9]*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path_base(path), FNM_EXTMATCH) == 0)
            return true;
    return false;
}

/* That code is in no file. */
static bool is_of_kernel(const char *path) {
    return strncmp(path, "linux-vdso", strlen("linux-vdso")) == 0;
}

/* `base` has the module, the offset and the label for a function with no name. */
static code_place place_of_line(const code_line *line, code_place base) {
    code_place place = base;
    if (line->function) {
        place.function = place.label = line->function;
        place.name = short_name_of(line->function);
    }
    place.file = line->file;
    place.line = line->number;
    if (line->outer) {
        code_place *outer = memory_zeroed(1, sizeof *outer);
        *outer = place_of_line(line->outer, base);
        place.outer = outer;
    }
    return place;
}

static bool lacks_name(const code_line *line) {
    while (line && line->function)
        line = line->outer;
    return line;
}

static shared_place describe(program *file, const names_source *source, uint64_t offset, instruction at,
                             address_kind kind) {
    const code_line *line =
        programs_look_up(file, kept_names_find(&source->names, file->path, file->build_id), at);
    while (kind == IS_KEY && line && line->outer)
        line = line->outer;
    code_place base = {.module = file->path, .offset = offset};
    if ((!line || lacks_name(line)) && kind == IS_SAMPLE && !at.start)
        base.label = base.name = path_base(file->path);
    else if (!line || lacks_name(line))
        base.label = base.name =
            memory_printf("%s+0x%" PRIx64, path_base(file->path), at.start ? at.start : offset);
    return line ? (shared_place){place_of_line(line, base),
                                 .deserves_hint = !line->function && !is_system_library(file->path)}
                : (shared_place){base, .complaint = is_of_kernel(file->path) ? NULL : file->complaint};
}

static shared_place place_in_module(symbols *known, const dumpi_trace *trace, const dumpi_code_address *code,
                                    instruction at, address_kind kind) {
    static table owners = {.value_size = sizeof(table)};
    const names_source *source = source_of(dumpi_trace_describe(trace));
    if (source->complaint)
        words_add_unique(&known->complaints, source->complaint);
    program *file = programs_get(code->file, code->build_id);
    table *places = table_at(&owners, TABLE_KEY((intptr_t)source, (intptr_t)file, kind));
    places->value_size = sizeof(shared_place);
    shared_place *found =
        table_at(places, TABLE_KEY((int64_t)code->offset, (int64_t)at.address, (int64_t)at.start));
    if (!found->place.label)
        *found = describe(file, source, code->offset, at, kind);
    return *found;
}

static shared_place place_in_no_module(uint64_t address, uint64_t start) {
    static table labels = {.value_size = sizeof(char *)};
    char **label = (char **)table_at(&labels, TABLE_KEY((int64_t)start));
    if (!*label)
        *label = memory_printf("0x%" PRIx64, start);
    return (shared_place){.place = {.label = *label, .name = *label, .offset = address}};
}

static shared_place place_of_stray_sample(uint64_t address) {
    const char *label = address ? "(generated code)" : "(unknown)";
    return (shared_place){.place = {.label = label, .name = label, .offset = address}};
}

static code_place find_place(symbols *known, const dumpi_trace *trace, uint64_t address, address_kind kind,
                             const dumpi_frame *frame) {
    const dumpi_sampled_code *sampled = kind == IS_SAMPLE ? dumpi_trace_sampled_code(trace, address) : NULL;
    const dumpi_code_address *code = sampled ? &sampled->code : dumpi_trace_code_address(trace, address);
    shared_place found;
    pthread_mutex_lock(&lock);
    if (code && *code->file)
        found = place_in_module(known, trace, code,
                                frame             ? instruction_of_frame(frame, code)
                                : sampled         ? instruction_of_sample(sampled)
                                : kind == IS_SITE ? instruction_before(code)
                                                  : (instruction){code->offset, code->offset},
                                kind);
    else if (kind == IS_SAMPLE)
        found = place_of_stray_sample(address);
    else
        found = place_in_no_module(address, frame && frame->function ? frame->function : address);
    pthread_mutex_unlock(&lock);
    if (found.complaint)
        words_add_unique(&known->complaints, found.complaint);
    if (found.deserves_hint && !known->unnamed &&
        !(kind == IS_KEY && dumpi_trace_function_name(trace, address)))
        known->unnamed = path_base(found.place.module);
    return found.place;
}

static code_place look_up(symbols *known, const dumpi_trace *trace, uint64_t address, address_kind kind,
                          const dumpi_frame *frame) {
    if (!known->places.count || known->places.count == MOST_PLACES) {
        table_free(&known->places);
        known->places = TABLE_OF(code_place);
    }
    int64_t way = kind + (frame && frame->flags & DUMPI_FRAME_INTERRUPTED);
    code_place *place =
        table_at(&known->places, TABLE_KEY((int64_t)address, way, dumpi_trace_describe(trace)->rank));
    if (!place->label)
        *place = find_place(known, trace, address, kind, frame);
    return *place;
}

code_place symbols_of_site(symbols *known, const dumpi_trace *trace, uint64_t site) {
    return look_up(known, trace, site, IS_SITE, NULL);
}

code_place symbols_of_frame(symbols *known, const dumpi_trace *trace, const dumpi_frame *frame) {
    return look_up(known, trace, frame->site, IS_FRAME, frame);
}

code_place symbols_of_sample(symbols *known, const dumpi_trace *trace, uint64_t address) {
    return look_up(known, trace, address, IS_SAMPLE, NULL);
}

const char *symbols_name_of(symbols *known, const dumpi_trace *trace, uint64_t key) {
    const char *resolved =
        dumpi_trace_code_address(trace, key) ? look_up(known, trace, key, IS_KEY, NULL).function : NULL;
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
