/* What the reader and the writer of PREFIX.names share. */
#ifndef DUMPI_LIB_NAMES_FORMAT_H
#define DUMPI_LIB_NAMES_FORMAT_H

#define NAMES_MAGIC "DUMPINAM"

enum { NAMES_MAGIC_SIZE = sizeof NAMES_MAGIC - 1, NAMES_VERSION = 1, NAMES_MOST_BYTES = 1 << 26 };

/* A reference to a text. Any higher number counts back from the next text that is still unused. */
enum { NAMES_NO_TEXT, NAMES_NEXT_TEXT };

#endif
