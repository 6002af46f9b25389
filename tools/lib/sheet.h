/* Prints an array as aligned text, CSV or JSON, from one function that describes a row. */
#ifndef DUMPI_LIB_SHEET_H
#define DUMPI_LIB_SHEET_H

#include "lib/json.h"

typedef enum sheet_format { SHEET_TEXT, SHEET_JSON, SHEET_CSV } sheet_format;
#define SHEET_FORMATS "text|json|csv"

typedef struct sheet sheet;

typedef struct sheet_plan {
    sheet_format format;
    json *to;        /* text and CSV go to its `out` */
    const char *key; /* of the JSON array */
    bool is_keyed;   /* JSON has an object instead, with each row's first cell as its key */
    const void *items;
    size_t count, item_size;
    size_t most_shown; /* in text; 0 for all */
    /* Gives the same columns for each item, and for one that is all zeros, which stands for the heading. */
    void (*row)(sheet *to, const void *item, const void *context);
    const void *context;
} sheet_plan;

#define SHEET_OF(array) .items = (array).items, .count = (array).count, .item_size = sizeof *(array).items

/* Text fits the terminal: long texts are shortened, and columns that still have no room follow in a block of
 * their own. */
void sheet_print(const sheet_plan *plan);

/* One row, which gets no item, as a member of an open JSON object, with its first cell as the key. */
void sheet_print_member(json *to, void (*row)(sheet *to, const void *item, const void *context),
                        const void *context);

/* A column is left out of text if it has no title, and out of CSV and JSON if it has no key. */
typedef struct sheet_column {
    const char *title, *key;
} sheet_column;

#define COLUMN(title, key) ((sheet_column){title, key})

typedef enum sheet_unit { SHEET_PLAIN, SHEET_COUNT, SHEET_NS, SHEET_BYTES } sheet_unit;

typedef enum sheet_trust {
    SHEET_UNKNOWN, /* "?" in text, empty in CSV and null in JSON */
    SHEET_EXACT,
    SHEET_AT_MOST, /* this and the next are marked in text only */
    SHEET_AT_LEAST,
    SHEET_BLANK /* a zero that goes without saying, and is empty in text */
} sheet_trust;

static inline sheet_trust sheet_exact_if(bool is_known) {
    return is_known ? SHEET_EXACT : SHEET_UNKNOWN;
}

void sheet_number(sheet *to, sheet_column column, sheet_unit unit, int64_t value, sheet_trust trust);
/* Aligned left, and escaped. NULL is empty, or null in JSON. */
void sheet_text(sheet *to, sheet_column column, const char *text);
/* A percentage, in text only. */
void sheet_share(sheet *to, const char *title, int64_t part, int64_t whole);
/* A value that is JSON already, in JSON and CSV only. */
void sheet_value(sheet *to, const char *key, const char *value);

/* The open object of this row, for members that are no cells; NULL unless the format is JSON. */
json *sheet_json(sheet *to);

#endif
