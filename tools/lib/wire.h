/* Bytes on their way from one thread or process of this program to another. A wire is written, turned, and
 * then read. The functions that carry a value do whichever is due, so one list of them serves both ends. */
#ifndef DUMPI_LIB_WIRE_H
#define DUMPI_LIB_WIRE_H

#include "lib/words.h"

/* Start from {0}. */
typedef struct wire {
    char *bytes;
    size_t length, capacity, position;
    bool is_read;
} wire;

/* Begins the reading. */
static inline void wire_turn(wire *line) {
    line->is_read = true;
}

static inline bool wire_has_more(const wire *line) {
    return line->position < line->length;
}

/* Leaves it empty and ready to be written. */
void wire_free(wire *line);

/* Adds `length` bytes, which the caller fills. */
void *wire_extend(wire *line, size_t length);
void wire_put(wire *line, const void *bytes, size_t length);
/* The next `length` bytes, where they lie. They are not aligned. */
const void *wire_take(wire *line, size_t length);

void wire_carry(wire *line, void *bytes, size_t length);
#define WIRE_CARRY(line, value) wire_carry(line, &(value), sizeof(value))

/* The text may be NULL. Reading allocates it. */
void wire_carry_text(wire *line, char **text);
/* Reading gives a list that has no NULL after its last word. */
void wire_carry_words(wire *line, words *list);

/* For an ARRAY_OF(). Reading allocates the items, and leaves pointers in them for the caller to carry. */
#define WIRE_CARRY_ARRAY(line, array)                                                                        \
    ((array).items = wire_carry_items(line, (array).items, &(array).count, &(array).capacity,                \
                                      sizeof(__typeof__(*(array).items))))
void *wire_carry_items(wire *line, void *items, size_t *count, size_t *capacity, size_t size);

#endif
