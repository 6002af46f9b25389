/* Nothing tells whether arguments follow the level, and what is read in their place may be anything, a secret
 * too. So only the tracer's own levels have any, and those are checked before they are used. */
#include "control/pcontrol.h"

#include "config/settings.h"
#include "control/annotations.h"
#include "objects/object_tracker.h"
#include "recorder/recording.h"
#include "recorder/site.h"
#include "support/notice.h"
#include <dumpi/libdumpi/libdumpi.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <printf.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_ANNOTATION = 4096, MOST_FORMAT_ARGUMENTS = 64, FORWARDED_WORDS = 5 };
enum { CLASSIC_ANNOTATE = 2, CLASSIC_ANNOTATE_KEY = 3, NAMES_REMEMBERED_BITS = 6 };

/* The kernel reports a bad address where the processor would end the program. */
static bool is_readable(const void *address) {
    int ends[2];
    if (!address || pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool readable = write(ends[1], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

static bool is_text(const char *text) {
    if (!is_readable(text) || !*text)
        return false;
    for (; *text; text++)
        if ((unsigned char)*text < ' ' && !strchr("\t\n\r", *text))
            return false;
    return true;
}

/* Whether printf would only read, and only what it can. */
static bool is_harmless(const char *format, va_list arguments) {
    int types[MOST_FORMAT_ARGUMENTS];
    size_t count = parse_printf_format(format, MOST_FORMAT_ARGUMENTS, types);
    bool harmless = count <= MOST_FORMAT_ARGUMENTS;
    va_list rest;
    va_copy(rest, arguments);
    for (size_t i = 0; harmless && i < count; i++) {
        int type = types[i] & ~PA_FLAG_MASK;
        // NOLINTBEGIN(bugprone-branch-clone): the types differ
        if (type == PA_DOUBLE && (types[i] & PA_FLAG_LONG_DOUBLE)) {
            (void)va_arg(rest, long double);
        } else if (type == PA_DOUBLE || type == PA_FLOAT) {
            (void)va_arg(rest, double);
        } else {
            const void *word = va_arg(rest, const void *);
            bool is_string = type == PA_STRING || type == PA_WSTRING;
            harmless = !(types[i] & PA_FLAG_PTR) && (!is_string || !word || is_readable(word));
        }
        // NOLINTEND(bugprone-branch-clone)
    }
    va_end(rest);
    return harmless;
}

static void annotate(const uint64_t *key, va_list rest, const call_origin *origin) {
    const char *format = va_arg(rest, const char *);
    if (!annotations_are_recorded() || !is_text(format) || !is_harmless(format, rest))
        return;
    if (key && (*key < 1 || *key >= FIRST_AUTOMATIC_KEY))
        NOTICE_ONCE("an annotation has the key %" PRIu64
                    "; those outside 1 to 4095 may clash with other names",
                    *key);
    char text[LONGEST_ANNOTATION];
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    if (vsnprintf(text, sizeof text, format, rest) >= 0)
        annotations_add_text(key, text, origin);
#pragma GCC diagnostic pop
}

/* NULL unless it can be read. A program that counts its steps with the level gets here by chance. */
static const char *next_name(va_list *rest) {
    static const char *_Atomic known[1 << NAMES_REMEMBERED_BITS];
    const char *name = va_arg(*rest, const char *);
    size_t slot = hash_slot((uintptr_t)name, NAMES_REMEMBERED_BITS);
    if (PEEK(known[slot]) != name && !is_readable(name))
        return NULL;
    POKE(known[slot], name);
    return name;
}

static void act_on_arguments(int level, va_list arguments, const call_origin *origin) {
    va_list rest;
    va_copy(rest, arguments);
    bool is_classic = configured.pcontrol_annotations;
    if (level == LIBDUMPI_PCONTROL_ANNOTATE || (is_classic && level == CLASSIC_ANNOTATE)) {
        annotate(NULL, rest, origin);
    } else if (level == LIBDUMPI_PCONTROL_ANNOTATE_KEY || (is_classic && level == CLASSIC_ANNOTATE_KEY)) {
        uint64_t key = va_arg(rest, uint64_t);
        annotate(&key, rest, origin);
    } else if (level == LIBDUMPI_PCONTROL_REGION_BEGIN) {
        annotations_add_region(DUMPI_CALL_Function_enter, next_name(&rest), origin);
    } else if (level == LIBDUMPI_PCONTROL_REGION_END) {
        annotations_add_region(DUMPI_CALL_Function_exit, next_name(&rest), origin);
    } else if (level == LIBDUMPI_PCONTROL_KEYVAL) {
        const char *key = next_name(&rest);
        annotations_add_keyval(key, next_name(&rest));
    }
    va_end(rest);
}

/* With as many words as other tools' levels take. */
static int hand_on(int level, va_list arguments, function_Pcontrol *real) {
    void *words[FORWARDED_WORDS];
    va_list rest;
    va_copy(rest, arguments);
    for (int i = 0; i < FORWARDED_WORDS; i++)
        words[i] = va_arg(rest, void *);
    va_end(rest);
    return real(level, words[0], words[1], words[2], words[3], words[4]);
}

int pcontrol_trace(int level, va_list rest, function_Pcontrol *real, const call_origin *origin) {
    recording *self = recording_enter(DUMPI_CALL_Pcontrol, origin, &object_tracker);
    if (!self)
        return hand_on(level, rest, real);
    if (level == LIBDUMPI_PCONTROL_ENABLE) {
        filter_pause(PAUSED_BY_PROGRAM, false);
        self->call.muted = !filter_admits(DUMPI_CALL_Pcontrol);
    }
    self->call.frame->args[0].number = level;
    recording_start(self, DUMPI_CALL_Pcontrol, 1);
    gate_hand_over(self);
    int outcome = hand_on(level, rest, real), program_errno = errno;
    if (!gate_take_back(self, origin->stack))
        return outcome;
    recording_stop(self, outcome);
    recording_commit(self, 1);
    bool has_arguments = !site_is_in_binding(self, origin->site);
    recording_leave(self);
    if (level == LIBDUMPI_PCONTROL_DISABLE)
        filter_pause(PAUSED_BY_PROGRAM, true);
    else if (has_arguments)
        act_on_arguments(level, rest,
                         &(call_origin){origin->site, origin->stack, origin->frame_pointer, false});
    errno = program_errno;
    return outcome;
}
