/* Tells MPI libraries by their symbols. Sonames would not do: Open MPI 4 and 5 share one, and the MPICH
 * family has several. */
#ifndef DUMPI_LOADER_FAMILY_H
#define DUMPI_LOADER_FAMILY_H

#include "support/symbols.h"

/* Within a family, handles and constants mean the same. FAMILY_OTHER may also be a tool that defines PMPI_X.
 */
typedef enum family { FAMILY_NONE, FAMILY_OTHER, FAMILY_OPEN_MPI, FAMILY_MPICH, FAMILY_ABI } family;

family family_of(const symbols *library);
/* How the names of its tracers start, as cmake/ProbeMpi.cmake gives them; "" for FAMILY_OTHER. */
const char *family_prefix(family asked);
/* For people. */
const char *family_title(family asked);

/* Whether the module is a loader: this one, or that of another installation. */
bool family_is_loader(const symbols *library);

#endif
