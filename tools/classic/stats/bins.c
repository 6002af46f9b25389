#include "classic/stats/bins.h"

#include "lib/measure.h"
#include "lib/memory.h"
#include "lib/message.h"
#include "lib/units.h"
#include <stdlib.h>
#include <strings.h>

/* ---- Ranges of time ---- */

/* Moves past the first of `choices`, which look like "to|upto", that the text goes on with. */
static bool take(const char **text, const char *choices) {
    *text += strspn(*text, " \t");
    for (const char *word = choices; *word;) {
        size_t length = strcspn(word, "|");
        if (strncasecmp(*text, word, length) == 0) {
            *text += length;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return false;
}

/* [[h:]m:]s[.fraction] */
static bool take_time(const char **text, int64_t *ns) {
    *text += strspn(*text, " \t");
    *ns = 0;
    for (int field = 0; field < 3; field++) {
        int length = (int)strspn(*text, "0123456789.");
        char *number = memory_printf("%.*s", length, *text);
        int64_t part_ns;
        bool is_valid = units_parse_duration(number, &part_ns) && !__builtin_mul_overflow(*ns, 60, ns) &&
                        !__builtin_add_overflow(*ns, part_ns, ns);
        free(number);
        *text += length;
        if (!is_valid || **text != ':')
            return is_valid;
        ++*text;
    }
    return false;
}

static bool take_bound(const char **text, bound *edge) {
    static const char *const names[] = {"begin|start", "end|stop", "init|mpi_init", "finalize|mpi_finalize"};
    *edge = (bound){0};
    while (edge->anchor < LANDMARKS && !take(text, names[edge->anchor]))
        edge->anchor++;
    if (edge->anchor == LANDMARKS) {
        edge->anchor = AT_BEGIN;
        if (!take_time(text, &edge->offset_ns))
            return false;
    }
    const char *ahead = *text;
    if (take(&ahead, "->") || !take(text, "+|-"))
        return true;
    int64_t sign = (*text)[-1] == '-' ? -1 : 1, ns;
    return take_time(text, &ns) && !__builtin_add_overflow(edge->offset_ns, sign * ns, &edge->offset_ns);
}

static bool parse_range(bin *made, const char *text) {
    const char *ahead = text;
    if (take(&text, "all")) {
        made->last.anchor = AT_END;
    } else if (!take(&ahead, "mpi_") && take(&text, "mpi")) {
        made->first.anchor = AT_INIT;
        made->last.anchor = AT_FINALIZE;
    } else if (!take_bound(&text, &made->first) || !take(&text, "to|upto|->|=>") ||
               !take_bound(&text, &made->last)) {
        return false;
    }
    if (take(&text, "by|binsize|binwidth|%") && !(take_time(&text, &made->slice_ns) && made->slice_ns))
        return false;
    return !text[strspn(text, " \t")];
}

int64_t bound_time(bound edge, const int64_t *landmarks) {
    add_to(&edge.offset_ns, landmarks[edge.anchor]);
    return edge.offset_ns;
}

/* ---- Annotations ---- */

/* Up to the next delimiter, which a backslash hides; NULL if there is none. */
static char *take_pattern(const char **text, char delimiter) {
    char *pattern = memory_copy_text(*text), *end = pattern;
    for (; **text && **text != delimiter; ++*text) {
        if (**text == '\\' && (*text)[1] && *++*text != delimiter)
            *end++ = '\\';
        *end++ = **text;
    }
    *end = '\0';
    if (**text) {
        ++*text;
        return pattern;
    }
    free(pattern);
    return NULL;
}

/* Takes over `pattern`. */
static bool compile(marker *made, char *pattern, int flags) {
    int code = *pattern ? regcomp(&made->compiled, pattern, flags | REG_EXTENDED | REG_NOSUB) : 0;
    if (!code) {
        made->pattern = pattern;
        return true;
    }
    char reason[128];
    regerror(code, &made->compiled, reason, sizeof reason);
    message_say("'%s' is no regular expression: %s", pattern, reason);
    free(pattern);
    return false;
}

static bool parse_markers(bin *made, const char *text) {
    const char *rest = text + !!*text;
    char *start = take_pattern(&rest, *text), *stop = take_pattern(&rest, *text);
    if (!start || !stop || (*rest && strcmp(rest, "i") != 0)) {
        message_say("--mark and --gather take /START/STOP/ or /START/STOP/i, not '%s'", text);
        free(start);
        free(stop);
        return false;
    }
    bool has_start = compile(&made->start, start, *rest ? REG_ICASE : 0);
    return compile(&made->stop, stop, *rest ? REG_ICASE : 0) && has_start;
}

bool marker_matches(const marker *wanted, const char *annotation) {
    return *wanted->pattern && regexec(&wanted->compiled, annotation, 0, NULL, 0) == 0;
}

static void free_marker(marker *old) {
    if (old->pattern && *old->pattern)
        regfree(&old->compiled);
    free(old->pattern);
}

/* ---- Both ---- */

bool bin_parse(bin *made, bin_kind kind, const char *text) {
    *made = (bin){.kind = kind, .text = text};
    if (kind != BIN_TIMES)
        return parse_markers(made, text);
    if (parse_range(made, text))
        return true;
    message_say("--bin takes a range such as 'init+10 to finalize by 1:00', not '%s'", text);
    return false;
}

void bin_free(bin *old) {
    free_marker(&old->start);
    free_marker(&old->stop);
}

/* Scripts read these lines, so they are sst-dumpi's to the letter. */
void bin_print_heading(output *out, const bin *of, const int64_t *landmarks) {
    output_text(out, "########################################################\n");
    if (of->kind != BIN_TIMES) {
        output_printf(out,
                      "# Trace file statistics for calls marked by the annotations\n"
                      "#     regex_t(%s)\n# and\n#     regex_t(%s)\n# with accumulate = %s\n#\n"
                      "# Column 1 is rank\n"
                      "# Column 2 is total number of intervals collected\n"
                      "# Column 3 is first timestamp at which collection was active\n"
                      "# Column 4 is last timestamp at which collection was active\n",
                      of->start.pattern, of->stop.pattern, of->kind == BIN_GATHERED ? "true" : "false");
    } else {
        int64_t last_ns = bound_time(of->last, landmarks);
        add_to(&last_ns, !of->slice_ns);
        output_printf(out,
                      "# Trace file statistics for call matching \"%s\"\n# First timestamp considered is ",
                      of->text);
        output_seconds(out, bound_time(of->first, landmarks));
        output_text(out, "\n# Last timestamp considered is ");
        output_seconds(out, last_ns);
        output_text(out, "\n# Bin size is ");
        output_seconds(out, of->slice_ns);
        output_text(out, "\n#\n# Note that the range over which collection is active is\n"
                         "# less-than-or-equal-to total bin width, since each node\n"
                         "# starts and ends collection inside a profiled MPI call\n#\n"
                         "# Column 1 is rank\n"
                         "# Column 2 is the number of intervals collected (always 1)\n"
                         "# Column 3 is first timestamp enountered inside the bin\n"
                         "# Column 4 is last timestamp encountered inside the bin\n");
    }
    output_text(out, "# Column 5 is total time during which collection was active\n");
}
