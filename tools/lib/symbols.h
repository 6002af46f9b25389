/* Turns the code addresses of a trace into functions, files and lines, from the programs on this machine. */
#ifndef DUMPI_LIB_SYMBOLS_H
#define DUMPI_LIB_SYMBOLS_H

#include "lib/json.h"
#include <dumpi/reader.h>

typedef struct symbols symbols;

/* What is unknown is NULL or 0. The texts live as long as the symbols. */
typedef struct code_place {
    const char *function, *file;
    int line;
    const char *module; /* the program or library */
    uint64_t offset;    /* the link-time address in it; without a module, the address in the process */
} code_place;

symbols *symbols_new(void);
/* Accepts NULL, as does symbols_tell(). */
void symbols_free(symbols *known);

/* A view of `whole` for one trace on one thread, while other threads use others. What there is to say of the
 * files that it needed is put off until symbols_tell(), so that the order of messages can be kept. */
symbols *symbols_share(symbols *whole);
void symbols_tell(const symbols *view);

/* The call that returns to `site`. */
code_place symbols_of_site(symbols *known, const dumpi_trace *trace, uint64_t site);
/* The name of a function, region or annotation, or NULL. It may live only as long as the trace. */
const char *symbols_name_of(symbols *known, const dumpi_trace *trace, uint64_t key);

/* "solve (solver.c:12)", or as much as is known, down to "app+0x11a9". */
void symbols_print(output *out, const code_place *place);
void symbols_json(json *to, const char *key, const code_place *place);

#endif
