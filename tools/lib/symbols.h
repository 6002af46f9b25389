/* Turns the code addresses of a trace into functions, files and lines, from the names kept with it and the
 * programs on this machine. */
#ifndef DUMPI_LIB_SYMBOLS_H
#define DUMPI_LIB_SYMBOLS_H

#include "lib/json.h"
#include "lib/message.h"
#include "lib/table.h"
#include "lib/words.h"
#include <dumpi/reader.h>
#include <stdlib.h>

/* One thread's view of the programs, which the process reads once. Start from {0}. */
typedef struct symbols {
    table places;        /* by address and rank */
    table wrappers;      /* for whoever judges which functions are those */
    words complaints;    /* about the files that it has needed */
    const char *unnamed; /* the first of the program's own files that had no name for a function */
} symbols;

/* What is unknown is NULL or 0. The texts and `outer` live as long as the process. */
typedef struct code_place {
    const char *function; /* in full, with C++'s parameter list */
    /* Never NULL. Frames are grouped by this: `function`, or else like "libfoo.so+0x1a30", which for a frame
     * is the start of its unwind entry. */
    const char *label;
    /* Never NULL. The label for text: without C++'s parameters, return type and long template arguments. */
    const char *name;
    /* The function into which this one was inlined, with the file and line of that call. */
    const struct code_place *outer;
    const char *file;
    int line;
    const char *module; /* the program or library */
    uint64_t offset;    /* the link-time address in it; without a module, the address in the process */
} code_place;

/* Before any thread is started. With no server named, libdw looks for debug files on this machine alone. */
void symbols_prepare(void);
/* Outside any loop. A trace with no names under its own prefix then has those of this run. */
void symbols_set_run(const dumpi_run *run);
/* The path of those, or NULL. */
const char *symbols_names_of_run(void);

void symbols_free(symbols *known);
/* On the command's thread: prints the complaints that are new, up to a few, and one hint on missing names.
 * Frees the view. A command should therefore look up only what it shows. */
void symbols_finish(symbols *known);

/* The call that returns to `site`. */
code_place symbols_of_site(symbols *known, const dumpi_trace *trace, uint64_t site);
/* Where a frame of a path stands. */
code_place symbols_of_frame(symbols *known, const dumpi_trace *trace, const dumpi_frame *frame);
/* The instruction at a sample's address. Without a name, all of a function's samples have one label. That of
 * the address 0 is "(unknown)", and code in no module, such as a just-in-time compiler's, has one label. */
code_place symbols_of_sample(symbols *known, const dumpi_trace *trace, uint64_t address);
/* The name of a function, region or annotation, or NULL. It may live only as long as the trace. */
const char *symbols_name_of(symbols *known, const dumpi_trace *trace, uint64_t key);

/* "solve (solver.c:12)", or as much as is known, down to "app+0x11a9". */
void symbols_print(output *out, const code_place *place);
/* The same, and a region's name or else its key, as texts that the caller frees. */
char *symbols_site_text(symbols *known, const dumpi_trace *trace, uint64_t site);
char *symbols_region_text(symbols *known, const dumpi_trace *trace, uint64_t key);
void symbols_json(json *to, const char *key, const code_place *place);

#endif
