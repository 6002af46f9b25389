#include "lib/message.h"

#include "lib/escape.h"
#include "lib/progress.h"
#include "lib/table.h"
#include <stdio.h>
#include <unistd.h>

static const char *program = "dumpi";

void message_set_program(const char *name) {
    program = name;
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list args) {
    output text = output_in_memory();
    output_vprintf(&text, format, args);
    output line = output_to(STDERR_FILENO, "standard error");
    output_printf(&line, "%s: ", program);
    escape_plain(&line, output_string(&text));
    output_char(&line, '\n');
    progress_erase();
    output_flush(&line);
    output_free(&line);
    output_free(&text);
}

void message_say(const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
}

int message_fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
    return STATUS_FAILURE;
}

void message_say_once(const char *text) {
    static table said = {.value_size = sizeof(bool)};
    bool *is_said = table_at(&said, table_key_of_text(text));
    if (!*is_said)
        message_say("%s", text);
    *is_said = true;
}

bool message_keep(dumpi_error *err, const char *format, ...) {
    if (err->result)
        return false;
    err->result = DUMPI_EIO;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    return false;
}
