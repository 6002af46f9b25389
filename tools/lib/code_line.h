/* What a program says of one of its instructions. */
#ifndef DUMPI_LIB_CODE_LINE_H
#define DUMPI_LIB_CODE_LINE_H

/* Cap on the length of a chain. */
enum { CODE_LINE_DEPTH = 255 };

/* What is unknown is NULL or 0. */
typedef struct code_line {
    const char *function, *file;
    int number;
    const struct code_line *outer; /* the call of this function, if that was inlined */
} code_line;

#endif
