/* Copies vectors and texts, so that they are in the .live file while their call has not returned. A negative
 * length means that it is unknown, and the argument is then left out. */
#ifndef DUMPI_CALLS_CAPTURE_H
#define DUMPI_CALLS_CAPTURE_H

#include "recorder/recording.h"

/* The length of a text or list that ends by itself. */
#define UNTIL_NULL INT64_MAX

/* Room for the numbers, which the caller fills in; NULL if the argument is left out. */
int64_t *capture_vector(recording *self, dumpi_value *value, const void *elements, int64_t length);

/* Each returns whether the argument is present. `most` is the size of the program's buffer or list. Secrets
 * are masked, and all of a text if its `key`, which may be NULL, says that it is one. */
bool capture_text(recording *self, dumpi_value *value, const char *text, int64_t most, const char *key);
bool capture_texts(recording *self, dumpi_value *value, char *const *texts, int64_t most);
bool capture_text_lists(recording *self, dumpi_value *value, char **const *lists, int64_t count);

#endif
