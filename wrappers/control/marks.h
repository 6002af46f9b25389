/* Records that are not MPI calls: regions, annotations and the program's functions. */
#ifndef DUMPI_CONTROL_MARKS_H
#define DUMPI_CONTROL_MARKS_H

#include "recorder/gate.h"

enum { FIRST_AUTOMATIC_KEY = 4096 };

/* `label` is DUMPI_CALL_Function_enter or _exit. */
void marks_region(unsigned label, const char *name, const call_origin *origin);

bool marks_are_recorded(void);
/* An entry and an exit at once. Without a `key` it gets a new one. */
void marks_annotate(const uint64_t *key, const char *text, const call_origin *origin);

void marks_keyval(const char *key, const char *value);

/* For the hooks of -finstrument-functions. */
typedef void profile_hook(void *function, void *site);
void marks_function(unsigned label, void *function, const void *site, const call_origin *origin);

#endif
