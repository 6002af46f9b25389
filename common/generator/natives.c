/* Emits the maps from the installed MPI's constants to the schema's numbers. */
#include "emit.h"

static bool is_available(const mpi_names *mpi, const named_value *named) {
    return named->name && mpi_declares(mpi, named->name);
}

static bool has_constants(const mpi_names *mpi, const kind *type) {
    for (int i = 0; i < type->constant_count; i++)
        if (is_available(mpi, &type->constants[i]))
            return true;
    return false;
}

static void emit_conversion(const mpi_names *mpi, const kind *type) {
    bool flags = line_has(type->source, "flags");
    emit("static inline int64_t native_%s(int native) {\n", type->name);
    if (flags)
        emit("    int64_t set = 0;\n");
    for (int i = 0; i < type->constant_count; i++) {
        const named_value *named = &type->constants[i];
        if (!is_available(mpi, named))
            continue;
        if (flags)
            emit("    if (native & %s) {\n        native &= ~%s;\n        set |= %lld;\n    }\n", named->name,
                 named->name, named->value);
        else
            emit("    if (native == (int)%s)\n        return %lld;\n", named->name, named->value);
    }
    if (flags)
        emit("    return set | (int64_t)((uint64_t)(unsigned)native << 32);\n}\n\n");
    else
        emit("    return %snative;\n}\n\n", line_has(type->source, "choice") ? "DUMPI_VALUE_FOREIGN + " : "");
}

static void emit_number_conversion(const mpi_names *mpi, const kind *type) {
    emit("static inline int64_t native_%s(int64_t native) { // NOLINT(readability-function-size)\n",
         type->name);
    for (int i = 0; i < type->constant_count; i++)
        if (is_available(mpi, &type->constants[i]))
            emit("    if (native == %s)\n        return %lld;\n", type->constants[i].name,
                 type->constants[i].value);
    emit("    return native;\n}\n\n");
}

/* A list of DO(kind, id, handle). */
static void emit_predefined(const mpi_names *mpi, const kind *type) {
    for (int i = 0; i < type->constant_count; i++)
        if (is_available(mpi, &type->constants[i]))
            emit(" \\\n    DO(DUMPI_KIND_%s, %lld, %s)", upper_case(type->name), type->constants[i].value,
                 type->constants[i].name);
}

void emit_natives(const schema *all, const mpi_names *mpi, const char *directory) {
    output_open(directory, "natives.h");
    emit("#ifndef DUMPI_NATIVES_H\n#define DUMPI_NATIVES_H\n\n#include <dumpi/call.h>\n#include <mpi.h>\n\n");
    for (int i = 0; i < all->call_count; i++)
        if (mpi_has_call(mpi, all->by_label[i]))
            emit("#define HAVE_MPI_%s 1\n", all->by_label[i]->name);
    if (!mpi_declares(mpi, "MPI_Fint"))
        emit("#define STANDARD_ABI 1\n");
    emit("#define FORTRAN_INTEGER_SIZE sizeof(%s)\n", mpi_declares(mpi, "MPI_Fint") ? "MPI_Fint" : "int");
    if (mpi_declares(mpi, "_ucount") && mpi_declares(mpi, "_cancelled"))
        emit("#define HAVE_STATUS_ucount 1\n");
    if (mpi_declares(mpi, "count_hi_and_cancelled"))
        emit("#define HAVE_STATUS_count_hi_and_cancelled 1\n");
    emit("\n");
    for (const kind *type = all->kinds; type < all->kinds + all->kind_count; type++) {
        if (type->stored != type || !type->c_type || line_has(type->source, "handle") ||
            kind_is(type, "string") || kind_is(type, "status"))
            continue;
        if (!line_has(type->source, "choice") && !line_has(type->source, "flags"))
            emit_number_conversion(mpi, type);
        else if (has_constants(mpi, type))
            emit_conversion(mpi, type);
    }
    emit("#define PREDEFINED_OBJECTS(DO)");
    for (int i = 0; i < all->kind_count; i++)
        if (kind_is_object(&all->kinds[i]))
            emit_predefined(mpi, &all->kinds[i]);
    emit("\n\n#endif\n");
    output_close();
}
