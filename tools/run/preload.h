/* Finds the tracer and puts it into LD_PRELOAD. */
#ifndef DUMPI_RUN_PRELOAD_H
#define DUMPI_RUN_PRELOAD_H

#include "lib/words.h"

typedef struct preload {
    char *entry;  /* the tracer's name in LD_PRELOAD */
    bool is_link; /* a temporary link, since LD_PRELOAD cannot hold the real path */
} preload;

/* `library` is the user's choice, or NULL for the one installed beside this program. `for_other_hosts` asks
 * that a link be put where those are likely to see it. Prints the error if it returns false. */
bool preload_set(preload *out, const char *library, const char *token, bool for_other_hosts);
/* Removes the link, if any. */
void preload_release(preload *set);

/* The word LD_PRELOAD=LIST with the tracer in the list once. The caller frees it. */
char *preload_assignment_with(const char *assignment, const char *tracer);

/* Adds the tracer to each LD_PRELOAD on a launcher's command line, which would otherwise replace ours. */
void preload_keep_in_command(words *command, const char *tracer);

#endif
