/* What a rank's first reading learns of its requests, in the order of posting, for the second to look up. All
 * but the latest lie in a scratch file. */
#ifndef DUMPI_CONVERT_OTF2_IMPORT_REQUESTS_H
#define DUMPI_CONVERT_OTF2_IMPORT_REQUESTS_H

#include "convert/otf2/import/action.h"
#include "lib/scratch.h"

/* Start from {0}, and open `file`. */
typedef struct otf2_requests {
    otf2_action *page;
    size_t first, count; /* the index of the page's first, and how many there are in all */
    bool has_file, is_reading;
    scratch file;
} otf2_requests;

/* In the first reading. `index` is that of an earlier request, or the next. */
void otf2_requests_set(otf2_requests *all, size_t index, const otf2_action *action);
/* In the second, by rising index. NULL if there is none. */
const otf2_action *otf2_requests_get(otf2_requests *all, size_t index);
/* Returns the errno of the file's first failure, or 0. */
int otf2_requests_free(otf2_requests *all);

#endif
