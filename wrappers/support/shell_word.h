#ifndef DUMPI_SUPPORT_SHELL_WORD_H
#define DUMPI_SUPPORT_SHELL_WORD_H

#include "base/buffer.h"

/* Adds a word to a command line, quoted if a shell would need that. */
void shell_word_append(buffer *out, const char *word);

#endif
