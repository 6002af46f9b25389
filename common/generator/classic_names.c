/* The names and C types that sst-dumpi's API gives to calls and their parameters. */
#include "classic.h"

#include <string.h>

classic_names classic_names_of(const call *described) {
    const char *name = lower_case(described->name);
    if (strncmp(name, "mpio_", strlen("mpio_")) == 0) {
        name += strlen("mpio_");
        return (classic_names){text_of("dumpio_%s", name),       text_of("dumpio_%s_call", name),
                               text_of("on_io%s", name),         text_of("dumpio_read_%s", name),
                               text_of("dumpio_write_%s", name), text_of("libdumpi_grab_io_%s", name)};
    }
    bool is_annotation = described->label > ALL_FUNCTIONS_LABEL;
    const char *stem = is_annotation ? text_of("func_%s", described->role) : name;
    return (classic_names){is_annotation ? "dumpi_func_call" : text_of("dumpi_%s", name),
                           text_of("dumpi_%s_call", name),
                           text_of("on_%s", name),
                           text_of("dumpi_read_%s", stem),
                           text_of("dumpi_write_%s", stem),
                           text_of("libundumpi_grab_%s", name)};
}

const char *classic_member_name(const param *described) {
    return line_option(described->source, "as", described->name);
}

const char *classic_kind_name(const kind *type) {
    static const char *const renamed[][2] = {{"lock_type", "locktype"},   {"thread_level", "threadlevel"},
                                             {"type_class", "typeclass"}, {"amode", "filemode"},
                                             {"assert", "win_assert"},    {"order", "ordering"}};
    for (size_t i = 0; i < sizeof renamed / sizeof *renamed; i++)
        if (same(type->name, renamed[i][0]))
            return renamed[i][1];
    return type->name;
}

static bool has_typedef(const kind *type) {
    return line_has(type->source, "handle") || line_has(type->source, "choice") ||
           line_has(type->source, "flags") || kind_is(type, "source") || kind_is(type, "dest") ||
           kind_is(type, "tag") || kind_is(type, "status");
}

static const char *element_type(const param *described) {
    const kind *type = described->kind->stored;
    if (kind_is(type, "string"))
        return "char";
    if (kind_is(type, "offset") || kind_is(type, "function"))
        return kind_is(type, "offset") ? "int64_t" : "uint64_t";
    if (same(line_option(described->source, "wire", ""), "errcode"))
        return "dumpi_errcode";
    if (!has_typedef(type) || line_has(described->source, "plain"))
        return "int";
    if (same(line_option(described->source, "text", ""), "MPIO_Request"))
        return "dumpio_request";
    /* A keyval's parameter is named for its type: keyval, comm_keyval, type_keyval or win_keyval. */
    return text_of("dumpi_%s", kind_is(type, "keyval") ? described->name : classic_kind_name(type));
}

const char *classic_member_type(const param *described) {
    const char *stars = same(described->shape, "TEXT_LISTS")                                   ? "***"
                        : same(described->shape, "TEXTS") || same(described->shape, "TRIPLES") ? "**"
                        : param_is_scalar(described)                                           ? ""
                                                                                               : "*";
    return text_of("%s %s", element_type(described), stars);
}

void classic_each_call(const schema *all, void (*visit)(const call *described)) {
    for (int i = 0; i < all->call_count; i++)
        if (call_is_classic(all->by_label[i]))
            visit(all->by_label[i]);
}
