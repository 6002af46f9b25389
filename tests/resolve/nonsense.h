/* Writes a well-formed run of meaningless calls, whose few ids, ranks and tags often meet. */
#ifndef DUMPI_TESTS_NONSENSE_H
#define DUMPI_TESTS_NONSENSE_H

#include <stddef.h>
#include <stdint.h>

/* The bytes make all choices. */
void nonsense_write(const char *directory, const uint8_t *choices, size_t size);

#endif
