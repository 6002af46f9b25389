/* Turns dumpi2ascii's text into a trace. */
#ifndef DUMPI_CLASSIC_TEXT_TO_TRACE_H
#define DUMPI_CLASSIC_TEXT_TO_TRACE_H

#include "classic/text/scanner.h"

typedef struct import_text {
    const char *name;
    span bytes;
    bool is_mapped; /* from the start of a file */
} import_text;

/* Joins the texts into a new file at `path`, which will be called `final_path`. `*calls` gets their number.
 * Prints the error and returns false if it fails. No file is made if the texts hold nothing of a trace. */
bool import_texts(const import_text *texts, size_t count, const char *path, const char *final_path,
                  uint64_t *calls);

#endif
