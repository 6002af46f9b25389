/* The schema in memory. The generator runs once and exits, so nothing here is ever freed. */
#ifndef DUMPI_GENERATOR_MODEL_H
#define DUMPI_GENERATOR_MODEL_H

#include "line.h"

enum { MAX_KINDS = 96, MAX_CONSTANTS = 128, MAX_CALLS = 1024, MAX_PARAMS = 20 };
enum { PCONTROL_LABEL = 128, TOTAL_LABEL = 290, END_LABEL = 293, FIRST_NEW_LABEL = 294, LARGE_LABEL = 1024 };

typedef struct named_value {
    long long value;
    const char *name, *text;
    bool newer;
} named_value;

typedef struct kind {
    const line *source;
    const char *name;
    const struct kind *stored; /* itself, unless it is an alias */
    const char *c_type, *big_c_type;
    named_value constants[MAX_CONSTANTS];
    int constant_count;
} kind;

typedef enum direction {
    DIRECTION_IN,
    DIRECTION_OUT,
    DIRECTION_INOUT,
    DIRECTION_REF,  /* an input passed by address */
    DIRECTION_FREE, /* the same, which the call releases */
    DIRECTION_PASS, /* handed on and not recorded */
    DIRECTION_CALLBACK
} direction;

typedef struct param {
    const line *source;
    direction direction;
    const char *type_name, *name;
    const char *length; /* what stands in the brackets, or NULL */
    const kind *kind;   /* NULL if it is not recorded */
    const char *shape;  /* a DUMPI_SHAPE_ name */
} param;

typedef enum slot_use {
    SLOT_VALUE,
    SLOT_AFTER,  /* an in-out's value after the call */
    SLOT_SPECIAL /* which constant a pointer is */
} slot_use;

/* One recorded value. */
typedef struct slot {
    const param *param;
    slot_use use;
} slot;

typedef struct call {
    const line *source;
    const char *name; /* without "MPI_" */
    int label, base_label;
    const char *role, *pattern;
    const struct call *model; /* the call that it is like, or NULL */
    bool large, resolved;
    param params[MAX_PARAMS];
    int param_count;
    slot slots[MAX_PARAMS];
    int slot_count;
    const line *wire_order;
    const char *before, *returned, *then, *after;
} call;

typedef struct schema {
    kind kinds[MAX_KINDS];
    int kind_count;
    call calls[MAX_CALLS];
    const call *by_label[MAX_CALLS];
    int call_count;
} schema;

/* parse.c */
void schema_parse_file(schema *all, const char *path);
param param_parse(const schema *all, const line *words);
void call_add_param(call *described, param added);

/* resolve.c: applies `like` and the variants, lays out the slots, and checks the result. */
void schema_resolve(schema *all);

/* model.c */
const kind *kind_named(const schema *all, const char *name);
bool kind_is(const kind *type, const char *name);
bool kind_is_object(const kind *type);
/* Whether the call, or for inherited traits a call that it is like, has this word. */
bool call_has(const call *described, const char *trait);
bool call_is_classic(const call *described);
const char *call_full_name(const call *described);
/* The slot with the value (for an in-out, the input) of the parameter so named, or -1. */
int call_slot_named(const call *described, const char *name);
/* The slot that holds the number of a vector's elements, or -1. */
int call_length_slot(const call *described, const param *vector);
bool slot_is_output(const slot *value);
/* Its DUMPI_PARAM_* flags, as C. */
const char *slot_flags(const call *described, const slot *value);
bool param_is_scalar(const param *described);
bool param_is_argument(const param *described);

#endif
