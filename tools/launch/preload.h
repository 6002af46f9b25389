/* Finds the tracer and puts it into LD_PRELOAD. */
#ifndef DUMPI_LAUNCH_PRELOAD_H
#define DUMPI_LAUNCH_PRELOAD_H

#include <stdbool.h>

typedef struct preload {
    char *entry;  /* the tracer's name in LD_PRELOAD */
    bool is_link; /* a temporary link, since LD_PRELOAD cannot hold the real path */
} preload;

/* `library` is the user's choice, or NULL for the one installed beside this program. `for_other_hosts` asks
 * that a link be put where those are likely to see it. Says why if it returns false. */
bool preload_set(preload *out, const char *library, const char *token, bool for_other_hosts);
/* Removes the link, if any. */
void preload_release(preload *set);

/* The value `list` of LD_PRELOAD, which may be NULL, with the tracer in it once. The caller frees it. */
char *preload_list_with(const char *list, const char *tracer);

#endif
