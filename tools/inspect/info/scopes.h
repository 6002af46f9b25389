/* A run's communicators, windows and files, with their members. */
#ifndef DUMPI_INSPECT_INFO_SCOPES_H
#define DUMPI_INSPECT_INFO_SCOPES_H

#include "lib/json.h"
#include "pass/run_input.h"
#include <dumpi/resolve.h>

typedef ARRAY_OF(const dumpi_scope *) scope_list;

/* Those of one kind that a selected rank may be in, less each MPI_COMM_SELF. The caller frees `items`. */
scope_list scopes_list(const dumpi_atlas *atlas, dumpi_kind kind, const run_input *in);

/* One line, without its end. `all_members` lifts the limit on its length. */
void scopes_print(output *out, const dumpi_scope *scope, bool all_members);
void scopes_json(json *to, const char *key, const scope_list *list);

#endif
