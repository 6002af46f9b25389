/* Records that are not MPI calls: regions, annotations and the program's functions. */
#ifndef DUMPI_CONTROL_ANNOTATIONS_H
#define DUMPI_CONTROL_ANNOTATIONS_H

#include "recorder/gate.h"

enum { FIRST_AUTOMATIC_KEY = 4096 };

/* `label` is DUMPI_CALL_Function_enter or _exit. */
void annotations_add_region(unsigned label, const char *name, const call_origin *origin);

bool annotations_are_recorded(void);
/* An entry and an exit at once. Without a `key` it gets a new one. */
void annotations_add_text(const uint64_t *key, const char *text, const call_origin *origin);

void annotations_add_keyval(const char *key, const char *value);

/* For the hooks of -finstrument-functions. */
typedef void profile_hook(void *function, void *site);
void annotations_add_function(unsigned label, void *function, const void *site, const call_origin *origin);

#endif
