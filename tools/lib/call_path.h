/* The path of one call, as places in the program. */
#ifndef DUMPI_LIB_CALL_PATH_H
#define DUMPI_LIB_CALL_PATH_H

#include "lib/symbols.h"

/* It is empty if the trace tells nothing. */
typedef struct call_path {
    ARRAY_OF(code_place) places; /* the innermost first, with inlined functions */
    bool is_cut;                 /* the callers of the last are unknown */
} call_path;

/* From the members of a call or mark. A site with no path gives a cut path of one frame. */
call_path call_path_of(symbols *known, const dumpi_trace *trace, uint32_t path, uint64_t site);
void call_path_free(call_path *path);

/* The list of places alone. */
void call_path_json_list(json *to, const char *key, const call_path *path);
/* The members "path" and, if it is cut, "path_cut". Nothing for an empty path. */
void call_path_json(json *to, const call_path *path);

/* All on one line: "solve (solver.c:12) < main (app.c:40)". */
void call_path_print(output *out, const call_path *path);

/* The places from `first` on as escaped texts, to be wrapped. Repeats are counted, and a long path loses its
 * middle unless `is_full`. Empty if nothing but the call's site is known. */
words call_path_steps(const call_path *path, size_t first, bool is_full);
/* Prints such texts after `lead`, on indented lines that fit the terminal. Nothing if there are none. */
void call_path_print_steps(output *out, const char *lead, const words *steps);

#endif
