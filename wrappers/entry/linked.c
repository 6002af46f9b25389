/* The linkage of both static libraries. The linker has seen to it that MPI is the right one. */
#include "support/linkage.h"

#include <mpi.h>

void linkage_check(void) {}

uintptr_t linkage_mpi_address(void) {
    return (uintptr_t)PMPI_Status_c2f;
}

static void do_nothing(void *function, void *site) {
    (void)function, (void)site;
}

any_function *linkage_next_hook(const char *name) {
    (void)name;
    return (any_function *)do_nothing;
}
