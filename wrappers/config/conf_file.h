/* Splits the text of a dumpi.conf into keys and values. */
#ifndef DUMPI_CONFIG_CONF_FILE_H
#define DUMPI_CONFIG_CONF_FILE_H

#include <stdbool.h>

typedef struct conf_line {
    unsigned number;
    char *key;
    char *value; /* the rest of the line, without quotes and comment; may be "" */
    bool is_unclosed;
} conf_line;

/* Cuts the next line that has a key out of `*rest`, which is normalized text. Start from {0}. */
bool conf_file_next(char **rest, conf_line *line);

#endif
