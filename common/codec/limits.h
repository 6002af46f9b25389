/* The most that arguments may hold; docs/format.md lists all limits. */
#ifndef DUMPI_CODEC_LIMITS_H
#define DUMPI_CODEC_LIMITS_H

enum {
    LIMIT_VECTOR = 1 << 26,     /* elements */
    LIMIT_TEXT = 1 << 24,       /* bytes */
    LIMIT_CLASSIC_TYPES = 32767 /* entries of the classic size table */
};

enum { LIMIT_PATHS = 65535, LIMIT_PATH_DEPTH = 256 };

#endif
