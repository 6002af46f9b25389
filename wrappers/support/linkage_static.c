/* For both static libraries. The linker has seen to it that MPI is of the right family. */
#include "support/linkage.h"

#include "natives.h"

void linkage_start(void) {}

/* The tracer wraps no conversion, so this lies in the real library. */
uintptr_t linkage_mpi_address(void) {
#ifdef STANDARD_ABI
    return (uintptr_t)PMPI_Comm_toint;
#else
    return (uintptr_t)PMPI_Status_c2f;
#endif
}

bool linkage_is_own(const module *asked) {
    (void)asked;
    return false;
}

char *linkage_advice(const symbols *mpi) {
    (void)mpi;
    return strdup("Link a static tracer that was built for that MPI.");
}
