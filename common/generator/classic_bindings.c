/* Emits "classic_calls.h", from which reader/classic defines the functions of sst-dumpi's API. */
#include "classic.h"

static void emit_offsets(const call *described) {
    emit("static const uint8_t offsets_%s[] = {", described->name);
    for (int i = 0; i < described->slot_count; i++) {
        const slot *value = &described->slots[i];
        const char *moment = value->param->direction != DIRECTION_INOUT ? ""
                             : value->use == SLOT_AFTER                 ? ".out"
                                                                        : ".in";
        if (value->use == SLOT_SPECIAL)
            emit("0, ");
        else
            emit("offsetof(%s, %s%s), ", classic_names_of(described).structure,
                 classic_member_name(value->param), moment);
    }
    emit("0};\n");
}

static void emit_list_entry(const call *described) {
    classic_names names = classic_names_of(described);
    emit(" \\\n    DO(%s, %s, %s, %s, %s, %s)", described->name, names.structure, names.callback,
         names.reader, names.writer, names.grabber);
}

static void emit_function_names(const schema *all) {
    emit("#define CLASSIC_FUNCTION_NAMES");
    for (int i = 0; all->by_label[i]->label < FIRST_NEW_LABEL; i++)
        emit(" \\\n    [%d] = \"%s\",", all->by_label[i]->label, call_full_name(all->by_label[i]));
    emit("\n\n");
}

static void emit_assert_names(const kind *type) {
    emit("/* Of every set of assertions, from 1. */\n#define CLASSIC_ASSERT_NAMES");
    long long limit = 2 * type->constants[type->constant_count - 1].value;
    for (long long bits = 1; bits < limit; bits++) {
        const char *names = "";
        for (int i = 0; i < type->constant_count; i++)
            if (bits & type->constants[i].value)
                names = text_of("%s%s%s", names, *names ? "|" : "", type->constants[i].name);
        emit(" \\\n    \"%s\",", names);
    }
    emit("\n\n");
}

void emit_classic_bindings(const schema *all, const char *directory) {
    output_open(directory, "classic_calls.h");
    emit("#ifndef DUMPI_CLASSIC_CALLS_H\n#define DUMPI_CLASSIC_CALLS_H\n\n"
         "#include <dumpi/common/argtypes.h>\n#include <stddef.h>\n\n/* By parameter, where it lies in the "
         "call's struct. */\n");
    classic_each_call(all, emit_offsets);
    emit("\n/* DO(name, struct, callback, reader, writer, handler) */\n#define "
         "CLASSIC_CALLS(DO)");
    classic_each_call(all, emit_list_entry);
    emit("\n\n");
    emit_function_names(all);
    emit_assert_names(kind_named(all, "assert"));
    emit("#endif\n");
    output_close();
}
