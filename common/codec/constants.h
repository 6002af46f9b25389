/* The names of MPI's predefined objects and constants, from the schema. */
#ifndef DUMPI_CODEC_CONSTANTS_H
#define DUMPI_CODEC_CONSTANTS_H

#include <dumpi/call.h>

typedef struct constant {
    int64_t value;
    const char *name;         /* as in the standard; NULL for a value that only sst-dumpi knows */
    const char *classic_text; /* what dumpi2ascii prints for it; NULL if sst-dumpi does not know it */
    bool newer;               /* in sst-dumpi's traces this number means something else */
} constant;

typedef enum kind_form {
    FORM_NUMBER, /* a number, of which a few have names */
    FORM_CHOICE, /* an enumeration: see DUMPI_VALUE_FOREIGN */
    FORM_FLAGS,  /* a set of bits, each a constant; unnamed bits are kept from bit 32 up */
    FORM_HANDLE  /* an id */
} kind_form;

typedef struct kind_info {
    const char *name; /* "comm" */
    kind_form form;
    const constant *constants;
    size_t constant_count;
    const char *classic_other; /* what dumpi2ascii prints for all other values, or NULL for no name at all */
    int64_t first_user_id;     /* of a handle */
} kind_info;

const kind_info *kind_info_of(dumpi_kind kind);

/* `value` is a true value: see wire_widen(). NULL if it has no entry. */
const constant *constant_of(dumpi_kind kind, int64_t value);

#endif
