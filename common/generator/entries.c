/* Emits the exported functions as one list, which each way of linking defines in its own way (see
 * wrappers/entry), their names, the check of the schema's types against mpi.h, and the loader's placeholders.
 */
#include "emit.h"

#include <stdlib.h>
#include <string.h>

/* A program that ends MPI thereby names its MPI library. A configure script must not find a call that its MPI
 * lacks. */
static bool is_shown_to_linker(const call *described) {
    return call_is_classic(described) && !same(described->role, "finalize") &&
           !same(described->role, "abort") && !strstr(described->source->path, "removed.schema");
}

void emit_placeholders(const schema *all, const char *directory) {
    output_open(directory, "placeholders.inc");
    for (int i = 0; i < all->call_count; i++) {
        const call *described = all->by_label[i];
        if (call_has(described, "unwrapped"))
            continue;
        emit("FOR_%s_LINKS(MPI_%s)\nFOR_OLD_LINKS(PMPI_%s)\n", is_shown_to_linker(described) ? "NEW" : "OLD",
             described->name, described->name);
        emit_fortran_placeholders(described);
    }
    output_close();
}

static int compare_names(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static void emit_names(const schema *all, const mpi_names *mpi) {
    const char **names = calloc((size_t)all->call_count, sizeof *names);
    if (!names)
        fail(NULL, "out of memory");
    size_t count = 0;
    for (int i = 0; i < all->call_count; i++)
        if (mpi_has_call(mpi, all->by_label[i]))
            names[count++] = all->by_label[i]->name;
    qsort(names, count, sizeof *names, compare_names);
    emit("\nstatic const char *const names[] = {\n");
    for (size_t i = 0; i < count; i++)
        emit("    \"%s\",\n", names[i]);
    emit("};\nconst call_names wrapped_calls = {names, %zu};\n", count);
    free(names);
}

void emit_entries(const schema *all, const mpi_names *mpi, const char *directory) {
    output_open(directory, "entries.inc");
    for (int i = 0; i < all->call_count; i++) {
        const call *described = all->by_label[i];
        if (call_is_wrapped(mpi, described))
            emit("ENTRY(%s, %s, %s, (%s), (%s))\n", call_return_type(described), described->name,
                 call_has(described, "hot") ? "INLINE"
                 : call_is_quick(described) ? "QUICKLY"
                                            : "GENERALLY",
                 call_parameters(described, NULL), call_arguments(described, "real"));
    }
    output_close();

    output_open(directory, "prototypes.c");
    /* MPI libraries disagree on `const` for some parameters, which changes nothing in the binary interface.
     */
    emit("#include \"job/describe.h\"\n#include \"recorder/gate.h\"\n#include <dumpi/call.h>\n\n"
         "#define const\n#include \"traced.h\"\n#undef const\n\n");
    for (int i = 0; i < all->call_count; i++) {
        const char *name = all->by_label[i]->name;
        if (call_is_wrapped(mpi, all->by_label[i]) && mpi_declares(mpi, text_of("PMPI_%s", name)))
            emit("#ifndef PMPI_%s\n_Static_assert(__builtin_types_compatible_p(function_%s, "
                 "__typeof__(PMPI_%s)), \"the schema and mpi.h disagree on MPI_%s\");\n#endif\n",
                 name, name, name, name);
    }
    emit_names(all, mpi);
    output_close();

    output_open(directory, "wrap.flags");
    emit("-Wl,--gc-sections\n");
    for (int i = 0; i < all->call_count; i++)
        if (mpi_has_call(mpi, all->by_label[i]))
            emit("-Wl,--wrap=MPI_%s,--wrap=PMPI_%s\n", all->by_label[i]->name, all->by_label[i]->name);
    emit_fortran_wrap_flags(all, mpi);
    output_close();
}
