/* What the tracer says: to the user on standard error, and to `dumpi run` in its notes. */
#ifndef DUMPI_SUPPORT_NOTICE_H
#define DUMPI_SUPPORT_NOTICE_H

#include "container/launch.h"
#include "support/basics.h"

/* One line, at once. */
__attribute__((format(printf, 1, 2))) void notice_say(const char *format, ...);

/* The same, the first time that this place in the code is reached. */
#define NOTICE_ONCE(...)                                                                                     \
    do {                                                                                                     \
        static atomic_flag said = ATOMIC_FLAG_INIT;                                                          \
        if (!atomic_flag_test_and_set(&said))                                                                \
            notice_say(__VA_ARGS__);                                                                         \
    } while (0)

/* A warning that all ranks probably share. It is kept until the job has chosen the rank that prints it. Only
 * for start-up, which one thread does. */
__attribute__((format(printf, 1, 2))) void notice_hold(const char *format, ...);
/* A hash of the warnings that wait, or 0 if there are none. */
uint64_t notice_held(void);
void notice_release(bool speaks);

/* `kind` is a LAUNCH_NOTE_. */
__attribute__((format(printf, 2, 3))) void notice_note(char kind, const char *format, ...);

/* Why this process has no trace. The job's first rank says it, and the others leave it to `dumpi run`. */
__attribute__((format(printf, 1, 2))) void notice_untraced(const char *format, ...);

#endif
