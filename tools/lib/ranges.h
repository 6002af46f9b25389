/* A set of numbers, such as ranks or cores, written "0,4-7". Start from {0}. */
#ifndef DUMPI_LIB_RANGES_H
#define DUMPI_LIB_RANGES_H

#include "lib/json.h"
#include "lib/memory.h"

typedef struct range {
    uint32_t first, last;
} range;

/* In rising order, with gaps between them. */
typedef ARRAY_OF(range) ranges;

/* Quick when numbers come in rising order. */
void ranges_add_span(ranges *set, uint32_t first, uint32_t last);
void ranges_add(ranges *set, uint32_t number);
void ranges_add_all(ranges *set, const ranges *more);
/* Adds the numbers of a list. False if it is malformed. */
bool ranges_parse(ranges *set, const char *text);
void ranges_free(ranges *set);

bool ranges_contain(const ranges *set, uint32_t number);
bool ranges_equal(const ranges *left, const ranges *right);
uint64_t ranges_size(const ranges *set);

/* For people: "0,4-7", or "0,4,...,60" for a regular series. A long list ends in "... (N in all)". */
void ranges_print(output *out, const ranges *set);
/* "rank 3" or "ranks 0,4-7", where `noun` is "rank". */
void ranges_print_named(output *out, const char *noun, const ranges *set);
/* The same, allocated. */
char *ranges_named(const char *noun, const ranges *set);
/* An array with every number. */
void ranges_json(json *to, const char *key, const ranges *set);

#endif
