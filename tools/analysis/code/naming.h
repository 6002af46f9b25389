/* Says in which function a stretch lies, and between which lines. */
#ifndef DUMPI_ANALYSIS_CODE_NAMING_H
#define DUMPI_ANALYSIS_CODE_NAMING_H

#include "analysis/code/stretches.h"
#include "lib/symbols.h"

/* Where the program makes a call, leaving out its thin wrappers round MPI. */
typedef struct call_place {
    const dumpi_signature *signature; /* NULL if the call is unknown */
    code_place place;
    const char *through; /* the outermost of those, or NULL */
} call_place;

/* The texts live as long as the process, and are not escaped. */
typedef struct stretch_name {
    code_place holder; /* the innermost function that is under way at both calls; else that of `before` */
    call_place after, before;
    bool is_loop;       /* `before` does not come later in `holder` than `after` */
    bool is_tail_call;  /* `holder` ends with `before`, whose place is therefore in its caller */
    const char *caller; /* of such a holder, which may have the loop; else NULL */
} stretch_name;

static inline bool stretch_name_is_known(const stretch_name *name) {
    return name->holder.name != NULL;
}

stretch_name stretch_name_of(symbols *known, const dumpi_trace *trace, const stretch *one);
/* As for a stretch whose start is unknown. */
stretch_name stretch_name_of_call(symbols *known, const dumpi_trace *trace, call_point point);

/* Whether the holder makes both calls itself. */
bool stretch_name_is_local(const stretch_name *name);

/* Whether they are in one function, and start or end at the same line. */
bool stretch_names_overlap(const stretch_name *one, const stretch_name *other);

/* Whether both ends are at the same lines or, without lines, call the same from the same functions. */
bool stretch_names_read_alike(const stretch_name *one, const stretch_name *other);

/* Of the code between two calls, if one function makes them in that order; else it is unknown. */
stretch_name stretch_name_between(const call_place *after, const call_place *before);

/* "relax()" */
void function_print(output *out, const code_place *place);
/* "in relax(), between halo.c:68 and halo.c:122" */
void stretch_name_print(output *out, const stretch_name *name);
/* "in relax(), at halo.c:122" */
void call_place_print(output *out, const call_place *call);
/* "relax (halo.c:122)", for the caller to free; NULL if the call is unknown. */
char *call_place_text(const call_place *call);

/* The member "code" of an open object. `sampled` is a function's name, or NULL. */
void stretch_name_json(json *to, const stretch_name *name, const char *sampled);

finding_spot stretch_name_spot(const stretch_name *name, moment worst);

#endif
