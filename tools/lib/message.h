/* Messages on stderr, and the exit statuses that all tools share. */
#ifndef DUMPI_LIB_MESSAGE_H
#define DUMPI_LIB_MESSAGE_H

enum { STATUS_SUCCESS = 0, STATUS_FAILURE = 1, STATUS_USAGE = 2 };

/* Sets the name that messages begin with. */
void message_set_program(const char *name);

/* Prints "PROGRAM: TEXT" as one line. Control characters are escaped, so TEXT may quote a trace. */
__attribute__((format(printf, 1, 2))) void message_say(const char *format, ...);

/* The same; returns STATUS_FAILURE. */
__attribute__((format(printf, 1, 2))) int message_fail(const char *format, ...);

struct words;

/* Adds this thread's messages to `held` instead of printing them, until it is called with NULL. */
void message_hold(struct words *held);

#endif
