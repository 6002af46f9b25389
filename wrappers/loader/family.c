#include "loader/family.h"

static const struct {
    const char *telltale, *prefix, *title;
} families[] = {
    [FAMILY_OTHER] = {NULL, "", "an MPI of no known family"},
    [FAMILY_OPEN_MPI] = {"ompi_mpi_comm_world", "openmpi-", "Open MPI"},
    [FAMILY_MPICH] = {"MPIR_Dup_fn", "mpich-", "the MPICH family"},
    [FAMILY_ABI] = {"PMPI_Abi_get_version", "abi-", "the standard ABI"},
};

family family_of(const symbols *library) {
    if (!symbols_find(library, "PMPI_Init") || !symbols_find(library, "PMPI_Comm_rank"))
        return FAMILY_NONE;
    if (symbols_find(library, families[FAMILY_OPEN_MPI].telltale))
        return FAMILY_OPEN_MPI;
    if (symbols_find(library, families[FAMILY_MPICH].telltale))
        return FAMILY_MPICH;
    /* Every MPI-5 library has the last of these symbols, but only the standard ABI goes without MPI_Fint. */
    bool is_abi =
        symbols_find(library, families[FAMILY_ABI].telltale) && !symbols_find(library, "PMPI_Status_c2f");
    return is_abi ? FAMILY_ABI : FAMILY_OTHER;
}

const char *family_prefix(family asked) {
    return families[asked].prefix;
}

const char *family_title(family asked) {
    return families[asked].title;
}

bool family_is_loader(const symbols *library) {
    return symbols_find(library, "libdumpi_loader") != NULL;
}
