/* Names for what ranks know by number. Any thread may ask. The caller frees the texts. */
#ifndef DUMPI_LIB_NAMES_H
#define DUMPI_LIB_NAMES_H

#include <dumpi/resolve.h>

typedef struct names names;

names *names_new(void);
void names_free(names *known);

/* "solve (solver.c:12)", or as much as is known. */
char *names_of_site(names *known, const dumpi_trace *trace, uint64_t site);
char *names_of_region(names *known, const dumpi_trace *trace, uint64_t key);
/* "MPI_COMM_WORLD", or "comm 3 rows (MPI_Comm_split, 4 ranks)". */
char *names_of_scope(const dumpi_scope *scope);

#endif
