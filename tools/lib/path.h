/* File names. The caller frees what comes back as `char *`. */
#ifndef DUMPI_LIB_PATH_H
#define DUMPI_LIB_PATH_H

#include <stdbool.h>

const char *path_base(const char *path);
char *path_directory(const char *path);
/* Follows no links, and the file need not exist. */
char *path_absolute(const char *path);
/* Without the working directory at its start. */
const char *path_shortened(const char *path);
bool path_has_suffix(const char *path, const char *suffix);
/* The real path of the file that the shell would run for this word, or NULL. */
char *path_of_program(const char *word);

#endif
