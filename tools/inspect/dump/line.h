/* A call as one line of `dumpi dump`. */
#ifndef DUMPI_INSPECT_DUMP_LINE_H
#define DUMPI_INSPECT_DUMP_LINE_H

#include "lib/fold_slice.h"
#include "lib/scope_ids.h"
#include "lib/symbols.h"
#include <dumpi/reader.h>

typedef enum line_format { LINE_TEXT, LINE_JSON, LINE_CSV } line_format;

typedef struct line_style {
    line_format format;
    bool calendar; /* else text gives times from the origin */
    bool paths;
} line_style;

typedef struct line_printer line_printer;

/* If the format has one. */
void line_print_heading(output *out, line_style style);

/* For the calls of one trace. */
line_printer *line_begin(line_style style, int64_t origin_ns);
/* Says where the next lines go, and who names their code. */
void line_direct(line_printer *printer, output *out, symbols *code);
/* `of` follows the call's trace. */
void line_print(line_printer *printer, scope_ids *of, const dumpi_call *call);
/* A line for each part of the fold that the call `end` has. */
void line_print_fold(line_printer *printer, scope_ids *of, const dumpi_call *end, const fold_slice *slice);
void line_end(line_printer *printer);

#endif
