/* Reads the lists and strings of dumpi2ascii's text, into memory from `pool`. */
#ifndef DUMPI_CLASSIC_TEXT_PARSE_VALUE_H
#define DUMPI_CLASSIC_TEXT_PARSE_VALUE_H

#include "base/arena.h"
#include "classic/text/scanner.h"
#include <dumpi/call.h>

/* A vector, triples or statuses, from its opening bracket to its closing one. */
dumpi_value parse_numbers(scanner *in, arena *pool, dumpi_shape shape);

/* A text, texts or lists of texts, which are all of `whole`. `rows` is the length that the field states. */
dumpi_value parse_texts(scanner *in, arena *pool, dumpi_shape shape, span whole, int64_t rows);

/* A copy with a NUL after it. */
const char *parse_keep(scanner *in, arena *pool, span text);

#endif
