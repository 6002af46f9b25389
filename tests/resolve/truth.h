/* Prints what the reader finds in the words in which random_program tells the truth. */
#ifndef DUMPI_TESTS_TRUTH_H
#define DUMPI_TESTS_TRUTH_H

#include <dumpi/resolve.h>

/* Prints nothing of what is unknown. It uses each operation's `user`. */
void truth_print(const dumpi_event *event);

#endif
