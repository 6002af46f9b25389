#ifndef DUMPI_CONVERT_OVNI_IMPORT_H
#define DUMPI_CONVERT_OVNI_IMPORT_H

#include "convert/target.h"
#include "lib/words.h"

/* The paths of the entries in `directory` whose names begin with `prefix`, in natural order. */
words ovni_list(const char *directory, const char *prefix);
/* The directory that holds the looms: `path` or its ovni/. NULL if neither does. The caller frees it. */
char *ovni_root(const char *path);

/* Only in a build with Jansson. */
void ovni_import(target *to);

#endif
