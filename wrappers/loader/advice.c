#include "loader/advice.h"

#include "loader/family.h"
#include "loader/installation.h"
#include "support/shell_word.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *program_at(const char *library, size_t length, const char *name) {
    char *path = NULL;
    if (asprintf(&path, "%.*s/bin/%s", (int)length, library, name) < 0)
        return NULL;
    if (access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

/* The nearest bin/ above the library. Debian keeps all wrappers in /usr/bin, told apart by a suffix. */
static char *find_wrapper(const char *library, family kind) {
    const char *plain = kind == FAMILY_ABI ? "mpicc_abi" : "mpicc";
    const char *suffixed = kind == FAMILY_OPEN_MPI ? "mpicc.openmpi"
                           : kind == FAMILY_MPICH  ? "mpicc.mpich"
                                                   : plain;
    char *found = NULL;
    for (size_t length = strlen(library); !found && length-- > 1;) {
        /* Whatever lies in /usr/local or /opt is not what /usr/bin compiles for. */
        bool is_above_lib = library[length] == '/' && starts_with(library + length, "/lib");
        if (is_above_lib && !(found = program_at(library, length, suffixed)))
            found = program_at(library, length, plain);
    }
    return found;
}

char *advice_for(const symbols *mpi) {
    family kind = family_of(mpi);
    char *library = module_absolute_path(mpi->of.path),
         *wrapper = library ? find_wrapper(library, kind) : NULL;
    buffer above = {0}, text = {0};
    buffer_printf(&above, "%s/" DUMPI_PREFIX_FROM_LIBRARIES, installation_directory());
    char *prefix = above.failed ? NULL : realpath((char *)above.bytes, NULL);
    buffer_printf(&text, "To add a tracer for it, run this in dumpi's source directory%s: ",
                  wrapper ? "" : ", with that MPI's compiler wrapper on PATH");
    buffer_printf(&text, "tools/scripts/add-mpi");
    shell_word_append(&text, wrapper ? wrapper : kind == FAMILY_ABI ? "mpicc_abi" : "mpicc");
    shell_word_append(&text, prefix ? prefix : "PREFIX");
    free(prefix);
    free(wrapper);
    free(library);
    buffer_free(&above);
    return (char *)text.bytes;
}
