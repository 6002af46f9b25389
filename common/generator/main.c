/* dumpi-generate tables DIRECTORY SCHEMA...
 * dumpi-generate classic DIRECTORY SCHEMA...
 * dumpi-generate wrappers DIRECTORY MPI_HEADER MPI_EXPORTS SCHEMA... */
#include "classic.h"
#include "emit.h"

static schema all;

static void load(char **paths, int count) {
    for (int i = 0; i < count; i++)
        schema_parse_file(&all, paths[i]);
    schema_resolve(&all);
}

int main(int argc, char **argv) {
    if (argc > 3 && same(argv[1], "tables")) {
        load(argv + 3, argc - 3);
        emit_tables(&all, argv[2]);
        emit_layouts(&all, argv[2]);
        emit_placeholders(&all, argv[2]);
    } else if (argc > 3 && same(argv[1], "classic")) {
        load(argv + 3, argc - 3);
        emit_classic_headers(&all, argv[2]);
        emit_classic_constants(&all, argv[2]);
        emit_classic_bindings(&all, argv[2]);
    } else if (argc > 5 && same(argv[1], "wrappers")) {
        load(argv + 5, argc - 5);
        mpi_names mpi = {read_file(argv[3]), read_file(argv[4])};
        emit_natives(&all, &mpi, argv[2]);
        emit_wrappers(&all, &mpi, argv[2]);
        emit_entries(&all, &mpi, argv[2]);
        emit_fortran(&all, &mpi, argv[2]);
    } else {
        fail(NULL, "usage: dumpi-generate tables DIRECTORY SCHEMA...\n"
                   "       dumpi-generate classic DIRECTORY SCHEMA...\n"
                   "       dumpi-generate wrappers DIRECTORY MPI_HEADER MPI_EXPORTS SCHEMA...");
    }
    return 0;
}
