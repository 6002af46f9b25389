/* A system of difference constraints, each of the form x[to] >= x[from] + least. */
#ifndef DUMPI_ALIGN_CONSTRAINTS_H
#define DUMPI_ALIGN_CONSTRAINTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct constraint {
    uint32_t from, to;
    double least;
} constraint;

/* It is quickest if the constraints of a chain stand in the chain's order. */
typedef struct constraints {
    constraint *items;
    size_t count, variables;
    uint32_t *causes, *visits; /* room for a number a variable */
} constraints;

/* A constraint counts as met if no more than this is lacking. */
#define CONSTRAINT_TOLERANCE 0.25

/* Raises the values, or lowers them, as little as it takes to meet all constraints. Those that are infinite
 * in the other direction stand for "unknown". False if the constraints contradict each other. */
bool constraints_raise(const constraints *all, double *values);
bool constraints_lower(const constraints *all, double *values);

#endif
