/* Defines the datatypes that programs make most often without asking MPI for their sizes. */
#ifndef DUMPI_OBJECTS_DATATYPE_H
#define DUMPI_OBJECTS_DATATYPE_H

#include "objects/object.h"
#include <mpi.h>

/* For a new type of `count` blocks, each of `length` elements. */
HELPER int64_t datatype_of_blocks(recording *self, MPI_Datatype made, int64_t count, int64_t length,
                                  MPI_Datatype element) {
    object *known;
    object_facts facts;
    if (object_is_cached(DUMPI_KIND_DATATYPE, HANDLE(element), &known) && known->has_facts && count >= 0 &&
        length >= 0 && !__builtin_mul_overflow(count, length, &count) &&
        !__builtin_mul_overflow(count, known->facts.type_size, &facts.type_size))
        return object_create(self, DUMPI_KIND_DATATYPE, HANDLE(made), &facts);
    return object_returned(self, DUMPI_KIND_DATATYPE, HANDLE(made), false);
}

#endif
