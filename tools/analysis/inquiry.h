/* What the commands that print an analysis share: their options, and the run that they read. Start from {0}.
 */
#ifndef DUMPI_ANALYSIS_INQUIRY_H
#define DUMPI_ANALYSIS_INQUIRY_H

#include "analysis/print.h"

typedef struct inquiry {
    const char *format, *all; /* the options */
    selection choice;
    print_style style;
    tour in;
    feed from;
} inquiry;

/* Entries for a command's list of options. */
#define INQUIRY_OPTIONS(ask)                                                                                 \
    {"format", 0, "FORMAT", "text (the default), json or csv", &(ask).format},                               \
        {"all", 'a', NULL, "do not shorten long tables", &(ask).all}, SELECTION_RANK_OPTION((ask).choice),   \
        SELECTION_CALL_OPTION((ask).choice), SELECTION_TIME_OPTIONS((ask).choice)

/* Checks those options. Then the tables that the value of --by names, as bits. Wrong usage ends the process.
 */
void inquiry_parse(inquiry *ask, const command *self);
unsigned inquiry_tables(const inquiry *ask, const command *self, const char *names, const char *list);

/* Says why if it returns false; there is then nothing to close. */
bool inquiry_open(inquiry *ask, const char *path);
/* Returns the exit status. */
int inquiry_close(inquiry *ask);

#endif
