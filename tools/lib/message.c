#include "lib/message.h"

#include "lib/escape.h"
#include "lib/progress.h"
#include "lib/words.h"
#include <unistd.h>

static const char *program = "dumpi";
static _Thread_local words *holder;

void message_set_program(const char *name) {
    program = name;
}

void message_hold(words *held) {
    holder = held;
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list args) {
    output text = output_in_memory();
    output_vprintf(&text, format, args);
    if (holder) {
        words_add(holder, output_string(&text));
        output_free(&text);
        return;
    }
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
