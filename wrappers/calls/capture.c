#include "calls/capture.h"

#include "container/format.h"
#include "recorder/store.h"
#include "support/secret.h"

static void *room_for(recording *self, int64_t count, size_t size, int64_t limit) {
    if (count <= limit)
        return recording_scratch(self, (size_t)count * size);
    store_note_loss("arguments too large to store were left out");
    return NULL;
}

int64_t *capture_vector(recording *self, dumpi_value *value, const void *elements, int64_t length) {
    length = length == DUMPI_VALUE_UNDEFINED ? 0 : length;
    if (length < 0 || (length > 0 && !elements))
        return NULL;
    int64_t *numbers = room_for(self, length, sizeof *numbers, LIMIT_VECTOR);
    *value = (dumpi_value){length, .numbers = numbers};
    return numbers;
}

static bool capture_masked(recording *self, dumpi_value *value, const char *text, int64_t most,
                           bool is_secret) {
    if (!text || most < 0)
        return false;
    size_t length = strnlen(text, most <= LIMIT_TEXT ? (size_t)most : LIMIT_TEXT + 1);
    size_t masked_length = length <= LIMIT_TEXT ? secret_mask(text, length, is_secret, NULL) : length;
    char *copy = room_for(self, (int64_t)masked_length, 1, LIMIT_TEXT);
    if (!copy)
        return false;
    secret_mask(text, length, is_secret, copy);
    *value = (dumpi_value){(int64_t)masked_length, .text = copy};
    return true;
}

bool capture_text(recording *self, dumpi_value *value, const char *text, int64_t most, const char *key) {
    return capture_masked(self, value, text, most, secret_is_named(key));
}

bool capture_texts(recording *self, dumpi_value *value, char *const *texts, int64_t most) {
    if (most < 0 || (!texts && most > 0))
        return false;
    int64_t count = 0;
    while (count < most && texts[count])
        count++;
    dumpi_value *items = room_for(self, count, sizeof *items, LIMIT_VECTOR);
    *value = (dumpi_value){count, .items = items};
    for (int64_t i = 0; items && i < count; i++)
        if (!capture_masked(self, &items[i], texts[i], UNTIL_NULL,
                            i > 0 && secret_follows(texts[i - 1], texts[i])))
            return false;
    return items != NULL;
}

bool capture_text_lists(recording *self, dumpi_value *value, char **const *lists, int64_t count) {
    dumpi_value *items = lists && count >= 0 ? room_for(self, count, sizeof *items, LIMIT_VECTOR) : NULL;
    *value = (dumpi_value){count, .items = items};
    for (int64_t i = 0; items && i < count; i++)
        if (!capture_texts(self, &items[i], lists[i], lists[i] ? UNTIL_NULL : 0))
            return false;
    return items != NULL;
}
