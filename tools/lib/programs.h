/* The traced programs as this machine has them, each read once, and the choice between what one says and what
 * was kept of it. Not for several threads. */
#ifndef DUMPI_LIB_PROGRAMS_H
#define DUMPI_LIB_PROGRAMS_H

#include "lib/kept_names.h"
#include <dumpi/samples.h>

/* An instruction of a module. */
typedef struct instruction {
    uint64_t address; /* at link time */
    uint64_t start;   /* of its unwind entry, or 0 */
} instruction;

/* A return address lies just past its call, which may be the last instruction of a line or a function. */
static inline instruction instruction_before(const dumpi_code_address *site) {
    return (instruction){.address = site->offset - 1};
}

/* Where a frame stands. `site` locates the frame's. */
instruction instruction_of_frame(const dumpi_frame *frame, const dumpi_code_address *site);
instruction instruction_of_sample(const dumpi_sampled_code *sampled);

/* The members live as long as the process. */
typedef struct program {
    char *path, *build_id;
    uint64_t stamp;  /* as in kept_module, once the file was needed */
    char *complaint; /* why the file is of no use */
    struct debuginfo *info;
} program;

program *programs_get(const char *path, const char *build_id);

/* What is kept of the instruction, unless the file is the same build and says more. NULL if neither can tell;
 * `complaint` is then set. `kept` may be NULL. */
const code_line *programs_look_up(program *file, const kept_module *kept, instruction at);

#endif
