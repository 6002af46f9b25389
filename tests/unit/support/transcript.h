/* Calls as text, a line each, so that tests compare everything about them at once. */
#ifndef DUMPI_TESTS_TRANSCRIPT_H
#define DUMPI_TESTS_TRANSCRIPT_H

#include "unit.h"

/* "NAME START..END ARG=VALUE...", with whatever else is not at its usual value. */
void transcribe_call(const dumpi_call *call, buffer *out);
void transcribe_definition(const dumpi_definition *definition, buffer *out);

typedef struct transcript {
    buffer text;
    size_t calls;
    dumpi_result ending; /* of the opening or of the reading; the message is in `failure` */
} transcript;

/* The calls and definitions up to the first result that is not DUMPI_OK. */
transcript transcript_of_trace(dumpi_trace *trace);
transcript transcript_of(const char *path, dumpi_view view);

static inline const char *text_of(const buffer *text) {
    return text->length ? (const char *)text->bytes : "";
}

/* Shows the first line that differs. */
void assert_same_lines(const char *actual, const char *expected);
/* The whole trace reads as `expected`. */
void assert_transcript(const char *path, dumpi_view view, const char *expected);
/* The trace has no finding, and this many calls. */
void assert_sound(const char *path, uint64_t calls);
/* Its findings are these lines of "OFFSET: MESSAGE". */
void assert_findings(const char *path, const char *expected);

dumpi_trace *open_trace(const char *path, dumpi_view view);

#endif
