#include "pass/selection.h"

#include "lib/units.h"
#include <fnmatch.h>
#include <stdlib.h>

static int64_t parse_time(const command *self, const char *option, const char *text, int64_t otherwise) {
    int64_t ns = otherwise;
    if (text && !units_parse_duration(text, &ns))
        command_misused(self, "--%s takes a time such as 1.5, 20ms or 3min, not '%s'", option, text);
    return ns;
}

static bool name_matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
           (strncmp(name, "MPI_", 4) == 0 && fnmatch(pattern, name + 4, FNM_CASEFOLD) == 0);
}

static bool select_matching(selection *choice, const char *pattern) {
    bool found = false;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && name_matches(pattern, signature->name)) {
            choice->skipped[label] = false;
            found = true;
        }
    }
    return found;
}

static void parse_calls(selection *choice, const command *self) {
    memset(choice->skipped, true, sizeof choice->skipped);
    for (const char *next = choice->calls_text;; next++) {
        int length = (int)strcspn(next, ",");
        char *pattern = memory_printf("%.*s", length, next);
        bool found = select_matching(choice, pattern);
        free(pattern);
        if (!found)
            command_misused(self, "--calls: no call is named '%.*s'", length, next);
        next += length;
        if (!*next)
            return;
    }
}

void selection_parse(selection *choice, const command *self) {
    if (choice->ranks_text && !ranges_parse(&choice->ranks, choice->ranks_text))
        command_misused(self, "--ranks takes a list such as 0,4-7, not '%s'", choice->ranks_text);
    choice->from_ns = parse_time(self, "from", choice->from_text, INT64_MIN);
    choice->to_ns = parse_time(self, "to", choice->to_text, INT64_MAX);
    if (choice->from_ns > choice->to_ns)
        command_misused(self, "--from %s is after --to %s", choice->from_text, choice->to_text);
    if (choice->calls_text)
        parse_calls(choice, self);
}

void selection_window(const selection *choice, int64_t origin_ns, int64_t *from_ns, int64_t *to_ns) {
    *from_ns = INT64_MIN;
    if (choice->from_text && __builtin_add_overflow(origin_ns, choice->from_ns, from_ns))
        *from_ns = INT64_MAX;
    if (!choice->to_text || __builtin_add_overflow(origin_ns, choice->to_ns, to_ns))
        *to_ns = INT64_MAX;
}
