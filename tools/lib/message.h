/* Messages on stderr, and the exit statuses that all tools share. */
#ifndef DUMPI_LIB_MESSAGE_H
#define DUMPI_LIB_MESSAGE_H

#include <dumpi/result.h>
#include <stdbool.h>

enum { STATUS_SUCCESS = 0, STATUS_FAILURE = 1, STATUS_USAGE = 2 };

/* Sets the name that messages begin with. */
void message_set_program(const char *name);

/* Prints "PROGRAM: TEXT" as one line. Control characters are escaped, so TEXT may quote a trace. */
__attribute__((format(printf, 1, 2))) void message_say(const char *format, ...);

/* The same; returns STATUS_FAILURE. */
__attribute__((format(printf, 1, 2))) int message_fail(const char *format, ...);

/* As message_say(), unless this process has said that text in this way before. Not for several threads. */
void message_say_once(const char *text);

/* For code that leaves the printing to its caller. Fills `err`, which starts from {0}, unless that holds an
 * earlier error. Returns false. */
__attribute__((format(printf, 2, 3))) bool message_keep(dumpi_error *err, const char *format, ...);

#endif
