/* Gathers the stretches of all ranks that are the same code, so that one cause gives one finding. */
#ifndef DUMPI_ANALYSIS_CODE_GROUPS_H
#define DUMPI_ANALYSIS_CODE_GROUPS_H

#include "analysis/code/run_code.h"

typedef ARRAY_OF(const noticed *) noticed_list;

typedef struct code_group {
    int64_t weight;
    noticed_list members;    /* by rising rank; a rank may have several */
    const noticed *heaviest; /* of those that the name is of */
    stretch_name name;
} code_group;

typedef ARRAY_OF(code_group) code_groups;

/* A stretch that weighs nothing is left out. */
typedef int64_t weigher(const run_code *all, const noticed *one, const void *context);

typedef enum code_likeness {
    ALIKE_STRETCHES, /* that overlap in one function */
    ALIKE_CALLS,     /* on one line */
    ALIKE_CALLERS    /* of calls */
} code_likeness;

/* The heaviest few, in that order. Code that weighs far less than `least` is left out. */
code_groups code_groups_of(run_code *all, weigher *weigh, const void *context, code_likeness likeness,
                           int64_t least);
void code_groups_free(code_groups *groups);

#endif
