/* Emits the wire layout of each classic record, in a header so that the compiler can fold it into codecs. */
#include "emit.h"

static void emit_field(const call *described, int index) {
    const param *source = described->slots[index].param;
    const char *usual = line_option(source->kind->stored->source, "wire", NULL);
    if (!usual && !kind_is(source->kind, "string") && !kind_is(source->kind, "status"))
        fail(source->source, "kind '%s' cannot stand in a classic record", source->kind->name);
    char *version = text_of("%s", line_option(source->source, "changed", "0.0.0"));
    for (char *c = version; *c; c++)
        if (*c == '.')
            *c = ',';
    emit("    {%d, WIRE_%s, DUMPI_SHAPE_%s, %s, CLASSIC_VERSION(%s), DUMPI_KIND_%s, %d, %s},\n", index,
         upper_case(line_option(source->source, "wire", usual ? usual : "none")), source->shape,
         line_has(source->source, "rootonly") ? "true" : "false", version,
         upper_case(source->kind->stored->name), call_length_slot(described, source),
         slot_flags(described, &described->slots[index]));
}

static void emit_layout(const call *described) {
    int order[MAX_WORDS], count = 0, own_rank = -1;
    for (int i = 0; i < described->slot_count; i++) {
        const slot *value = &described->slots[i];
        if (value->use != SLOT_SPECIAL)
            order[count++] = i;
        if (kind_is(value->param->kind, "rank") && line_has(value->param->source, "hidden"))
            own_rank = i;
    }
    const line *given = described->wire_order;
    if (given && given->word_count != count + 1)
        fail(given, "the wire order must name all %d fields", count);
    if (count > 0) {
        emit("static const field fields_%s[] = {\n", described->name);
        for (int i = 0; i < count; i++)
            emit_field(described, given ? call_slot_named(described, given->words[i + 1]) : order[i]);
        emit("};\n");
    }
    emit("static const layout layout_%s = {%s, %d, %d, %d};\n\n", described->name,
         count ? text_of("fields_%s", described->name) : "NULL", count, own_rank,
         own_rank < 0 ? -1 : call_slot_named(described, "root"));
}

static bool is_numeric(const call *described) {
    if (same(described->role, "finalize"))
        return false;
    for (int i = 0; i < described->slot_count; i++)
        if (kind_is(described->slots[i].param->kind, "string") ||
            same(described->slots[i].param->shape, "TRIPLES"))
            return false;
    return true;
}

static void emit_numeric_list(const schema *all, bool only_hot) {
    emit("#define NUMERIC_RECORDS(DO)");
    for (int i = 0; i < all->call_count; i++) {
        const call *described = all->by_label[i];
        if (call_is_classic(described) && is_numeric(described) && (!only_hot || call_has(described, "hot")))
            emit(" \\\n    DO(%s)", described->name);
    }
    emit("\n");
}

void emit_layouts(const schema *all, const char *directory) {
    output_open(directory, "layouts.h");
    emit("#ifndef DUMPI_LAYOUTS_H\n#define DUMPI_LAYOUTS_H\n\n#include \"codec/layout.h\"\n\n");
    for (int i = 0; i < all->call_count; i++)
        if (call_is_classic(all->by_label[i]))
            emit_layout(all->by_label[i]);
    emit("/* The same code for every record would only take the linter's time. */\n#ifdef "
         "__clang_analyzer__\n");
    emit_numeric_list(all, true);
    emit("#else\n");
    emit_numeric_list(all, false);
    emit("#endif\n\n#endif\n");
    output_close();
}
