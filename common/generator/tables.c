/* Emits the labels, the descriptions of the calls and the names of the constants. */
#include "emit.h"

static const char *quoted(const char *text) {
    return text ? text_of("\"%s\"", text) : "NULL";
}

static void emit_labels(const schema *all, const char *directory) {
    output_open(directory, "dumpi/labels.h");
    emit("#ifndef DUMPI_LABELS_H\n#define DUMPI_LABELS_H\n\n");
    emit("/** The number of each call. Numbers never change. */\ntypedef enum dumpi_label {\n");
    for (int i = 0; i < all->call_count; i++)
        emit("%s    DUMPI_CALL_%s = %d", i ? ",\n" : "", all->by_label[i]->name, all->by_label[i]->label);
    emit("\n} dumpi_label;\n\n/** What a parameter means. Later releases add kinds at the end. */\n");
    emit("typedef enum dumpi_kind {\n");
    for (int i = 0; i < all->kind_count; i++)
        if (all->kinds[i].stored == &all->kinds[i])
            emit("    DUMPI_KIND_%s,\n", upper_case(all->kinds[i].name));
    emit("    DUMPI_KIND_LIMIT\n} dumpi_kind;\n\n#endif\n");
    output_close();
}

static void emit_param(const call *described, const slot *value) {
    const param *source = value->param;
    const char *flags = slot_flags(described, value);
    if (value->use == SLOT_SPECIAL) {
        emit("    {\"%s\", \"%s\", \"int\", DUMPI_KIND_POINTER, DUMPI_SHAPE_SCALAR, -1, %s},\n", source->name,
             source->name, flags);
        return;
    }
    const kind *stored = source->kind->stored;
    const char *classic_name =
        call_is_classic(described) ? line_option(source->source, "as", source->name) : source->name;
    const char *moment = source->direction != DIRECTION_INOUT ? ""
                         : value->use == SLOT_AFTER           ? ".out"
                                                              : ".in";
    int length = call_length_slot(described, source);
    emit("    {\"%s%s\", \"%s%s\", \"%s\", DUMPI_KIND_%s, DUMPI_SHAPE_%s, %d, %s},\n", source->name,
         value->use == SLOT_AFTER ? "_out" : "", classic_name, moment,
         line_option(source->source, "text", line_option(stored->source, "text", "int")),
         upper_case(stored->name), source->shape, length, flags);
}

static void emit_signature(const call *described) {
    static const char *const traits[] = {"nonblocking", "persistent", "collective",
                                         "synchronous", "buffered",   "partitioned"};
    if (described->slot_count > 0) {
        emit("static const dumpi_param params_%s[] = {\n", described->name);
        for (int i = 0; i < described->slot_count; i++)
            emit_param(described, &described->slots[i]);
        emit("};\n");
    }
    int poll = call_slot_named(described, line_option(described->source, "poll", NULL));
    emit("static const dumpi_signature signature_%s = {\"%s\", %s, %d, %d, 0%s%s", described->name,
         call_full_name(described), described->slot_count ? text_of("params_%s", described->name) : "NULL",
         described->label, described->base_label,
         call_is_classic(described) ? " | DUMPI_SIGNATURE_CLASSIC" : "",
         poll >= 0 ? " | DUMPI_SIGNATURE_POLL" : "");
    for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
        if (call_has(described, traits[i]))
            emit(" | DUMPI_SIGNATURE_%s", upper_case(traits[i]));
    emit(", DUMPI_ROLE_%s, %d, %d, DUMPI_PATTERN_%s};\n\n", upper_case(described->role),
         described->slot_count, poll, upper_case(described->pattern));
}

static void emit_constants(const kind *type) {
    emit("static const constant constants_%s[] = {\n", type->name);
    for (int i = 0; i < type->constant_count; i++) {
        const named_value *named = &type->constants[i];
        emit("    {%lld, %s, %s, %s},\n", named->value, quoted(named->name), quoted(named->text),
             named->newer ? "true" : "false");
    }
    emit("};\n");
}

static void emit_kind(const kind *type) {
    const line *words = type->source;
    const char *form = line_has(words, "handle")   ? "HANDLE"
                       : line_has(words, "choice") ? "CHOICE"
                       : line_has(words, "flags")  ? "FLAGS"
                                                   : "NUMBER";
    emit("    {\"%s\", FORM_%s, %s, %d, %s, %s},\n", type->name, form,
         type->constant_count ? text_of("constants_%s", type->name) : "NULL", type->constant_count,
         quoted(line_option(words, "other", NULL)), line_option(words, "first", "0"));
}

unsigned call_sequences(const call *described) {
    unsigned sequences = 0;
    for (int i = 0; i < described->slot_count; i++)
        if (described->slots[i].use != SLOT_SPECIAL && !same(described->slots[i].param->shape, "SCALAR"))
            sequences |= 1u << i;
    return sequences;
}

void emit_tables(const schema *all, const char *directory) {
    emit_labels(all, directory);
    output_open(directory, "tables.c");
    emit("#include \"codec/tables.h\"\n#include \"layouts.h\"\n\n");
    for (int i = 0; i < all->call_count; i++)
        emit_signature(all->by_label[i]);
    emit("const dumpi_signature *const signature_table[DUMPI_LABEL_LIMIT] = {\n");
    for (int i = 0; i < all->call_count; i++)
        emit("    [%d] = &signature_%s,\n", all->by_label[i]->label, all->by_label[i]->name);
    emit("};\n\nconst uint32_t sequence_table[DUMPI_LABEL_LIMIT] = {\n");
    for (int i = 0; i < all->call_count; i++)
        emit("    [%d] = %u,\n", all->by_label[i]->label, call_sequences(all->by_label[i]));
    emit("};\n\nconst layout *const layout_table[CLASSIC_END_OF_STREAM] = {\n");
    for (int i = 0; i < all->call_count; i++)
        if (call_is_classic(all->by_label[i]))
            emit("    [%d] = &layout_%s,\n", all->by_label[i]->label, all->by_label[i]->name);
    emit("};\n\n");
    for (int i = 0; i < all->kind_count; i++)
        if (all->kinds[i].constant_count)
            emit_constants(&all->kinds[i]);
    emit("\nconst kind_info kind_table[DUMPI_KIND_LIMIT] = {\n");
    for (int i = 0; i < all->kind_count; i++)
        if (all->kinds[i].stored == &all->kinds[i])
            emit_kind(&all->kinds[i]);
    emit("};\n");
    output_close();
}
