/* Values as bytes, for another thread or process of this program. A serialiser is written, rewound, and then
 * read. The serialise_*() functions write or read, whichever is due, so one list of them serves both ends. */
#ifndef DUMPI_LIB_SERIALISER_H
#define DUMPI_LIB_SERIALISER_H

#include "lib/words.h"
#include <dumpi/call.h>

/* Start from {0}. */
typedef struct serialiser {
    char *bytes;
    size_t length, capacity, position;
    bool is_read;
} serialiser;

/* Begins the reading. */
static inline void serialiser_rewind(serialiser *data) {
    data->is_read = true;
}

static inline bool serialiser_has_more(const serialiser *data) {
    return data->position < data->length;
}

/* Leaves it empty and ready to be written. */
void serialiser_free(serialiser *data);

/* Adds `length` bytes, which the caller fills. */
void *serialiser_extend(serialiser *data, size_t length);
void serialiser_put(serialiser *data, const void *bytes, size_t length);
/* The next `length` bytes, where they lie. They are not aligned. */
const void *serialiser_take(serialiser *data, size_t length);

void serialise_bytes(serialiser *data, void *bytes, size_t length);
#define SERIALISE(line, value) serialise_bytes(line, &(value), sizeof(value))

/* The text may be NULL. Reading allocates it. */
void serialise_text(serialiser *data, char **text);
/* Reading gives a list that has no NULL after its last word. */
void serialise_words(serialiser *data, words *list);

/* Returns whether `*item` is there. Reading gives it `size` zeroed bytes, for the caller to go on with. */
bool serialise_optional(serialiser *data, void **item, size_t size);
/* The signature of a call, or NULL. */
void serialise_signature(serialiser *data, const dumpi_signature **signature);
/* The address of a constant of this program, which each process may have at another place, or NULL. */
#define SERIALISE_CONSTANT(data, pointer) ((pointer) = serialise_constant(data, pointer))
const void *serialise_constant(serialiser *data, const void *constant);

/* For an ARRAY_OF(). Reading allocates the items, and leaves pointers in them for the caller to serialise. */
#define SERIALISE_ARRAY(line, array)                                                                         \
    ((array).items = serialise_items(line, (array).items, &(array).count, &(array).capacity,                 \
                                     sizeof(__typeof__(*(array).items))))
void *serialise_items(serialiser *data, void *items, size_t *count, size_t *capacity, size_t size);

#endif
