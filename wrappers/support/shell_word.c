#include "support/shell_word.h"

#include <string.h>

void shell_word_append(buffer *out, const char *word) {
    bool is_plain = *word && !strpbrk(word, " \t\n'\"\\$`*?[]{}()<>|&;#~!");
    buffer_printf(out, "%s%s", out->length ? " " : "", is_plain ? "" : "'");
    for (; *word; word++)
        buffer_printf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    buffer_printf(out, "%s", is_plain ? "" : "'");
}
