/* Emits the exported functions as one list, which each way of linking defines in its own way (see
 * wrappers/entry), and the check of the schema's types against mpi.h. */
#include "emit.h"

/* MPI libraries disagree on `const` for a few parameters, which changes nothing in the binary interface. */
static bool is_loose(const call *described) {
    for (int i = 0; i < described->param_count; i++)
        if (line_has(described->params[i].source, "loose"))
            return true;
    return false;
}

void emit_entries(const schema *all, const mpi_names *mpi, const char *directory) {
    output_open(directory, "entries.inc");
    for (int i = 0; i < all->call_count; i++) {
        const call *described = all->by_label[i];
        if (call_is_wrapped(mpi, described))
            emit("ENTRY(%s, %s, %s, (%s), (%s))\n", call_return_type(described), described->name,
                 call_is_quick(described) ? "QUICKLY" : "GENERALLY", call_parameters(described, NULL),
                 call_arguments(described, "real"));
    }
    output_close();

    output_open(directory, "prototypes.c");
    emit("#include \"traced.h\"\n\n");
    for (int i = 0; i < all->call_count; i++) {
        const char *name = all->by_label[i]->name;
        if (call_is_wrapped(mpi, all->by_label[i]) && !is_loose(all->by_label[i]) &&
            mpi_declares(mpi, text_of("PMPI_%s", name)))
            emit("#ifndef PMPI_%s\n_Static_assert(__builtin_types_compatible_p(function_%s, "
                 "__typeof__(PMPI_%s)), \"the schema and mpi.h disagree on MPI_%s\");\n#endif\n",
                 name, name, name, name);
    }
    output_close();

    output_open(directory, "wrap.flags");
    emit("-Wl,--gc-sections\n");
    for (int i = 0; i < all->call_count; i++)
        if (mpi_has_call(mpi, all->by_label[i]))
            emit("-Wl,--wrap=MPI_%s,--wrap=PMPI_%s\n", all->by_label[i]->name, all->by_label[i]->name);
    emit_fortran_wrap_flags(all, mpi);
    output_close();
}
