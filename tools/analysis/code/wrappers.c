#include "analysis/code/wrappers.h"

#include <ctype.h>
#include <strings.h>

/* ---- Names ---- */

/* A word of a name is a run of letters. A capital beside a small letter begins another, as in "doMPIWait". */
static bool is_word_edge(const char *name, const char *at) {
    if (at == name || !isalpha((unsigned char)at[-1]) || !isalpha((unsigned char)*at))
        return true;
    return isupper((unsigned char)*at) && (islower((unsigned char)at[-1]) || islower((unsigned char)at[1]));
}

static bool has_word(const char *name, const char *word) {
    size_t length = strlen(word);
    for (const char *at = name; (at = strcasestr(at, word)); at++)
        if (is_word_edge(name, at) && is_word_edge(name, at + length))
            return true;
    return false;
}

bool is_named_for_communicating(const code_place *place) {
    static const char *const stems[] = {"barrier",  "bcast", "broadcast", "reduce",     "gather", "scatter",
                                        "alltoall", "send",  "recv",      "receive",    "wait",   "sync",
                                        "wrap",     "halo",  "exchange",  "communicat", "wtime",  "timer"};
    static const char *const short_words[] = {"mpi",    "mp",  "comm", "sum",   "gsum",
                                              "allsum", "max", "min",  "clock", "now"};
    for (size_t i = 0; place->function && i < sizeof stems / sizeof *stems; i++)
        if (strcasestr(place->name, stems[i]))
            return true;
    for (size_t i = 0; place->function && i < sizeof short_words / sizeof *short_words; i++)
        if (has_word(place->name, short_words[i]))
            return true;
    return false;
}

/* ---- Calls ---- */

enum { MANY = 4 };

/* Up to MANY + 1 different values. */
typedef struct few {
    uint64_t values[MANY + 1];
    size_t count;
} few;

static void few_add(few *set, uint64_t value) {
    for (size_t i = 0; i < set->count; i++)
        if (set->values[i] == value)
            return;
    if (set->count <= MANY)
        set->values[set->count++] = value;
}

/* Where a function goes on towards MPI, and where it is called, in all of a rank's paths. */
typedef struct uses {
    few sites, callers;
} uses;

static void add_inlined_uses(uses *found, const code_place *place, const code_place *wanted) {
    for (; place->outer; place = place->outer) {
        if (strcmp(place->label, wanted->label) != 0)
            continue;
        few_add(&found->sites, (uint64_t)place->line);
        few_add(&found->callers,
                table_hash(table_key_of_text(place->outer->label)) + (uint64_t)place->outer->line);
    }
}

/* Inlined copies are looked for only in the function that has this one, to name no other code. */
static uses uses_of(symbols *known, const dumpi_trace *trace, const path_level *level) {
    uses found = {0};
    const dumpi_frame *frame;
    for (uint32_t number = 1; (frame = dumpi_trace_frame(trace, number)); number++) {
        if (level->frame->function ? frame->function != level->frame->function
                                   : frame->site != level->frame->site)
            continue;
        if (level->place.outer) {
            code_place place = symbols_of_frame(known, trace, frame);
            add_inlined_uses(&found, &place, &level->place);
        } else {
            few_add(&found.sites, frame->site);
            few_add(&found.callers, frame->caller ? frame->caller->site : 0);
        }
    }
    return found;
}

static uses known_uses_of(symbols *known, const dumpi_trace *trace, const path_level *level) {
    known->wrappers.value_size = sizeof(uses);
    const dumpi_frame *frame = level->frame;
    uses *found = table_at(
        &known->wrappers,
        TABLE_KEY(level->place.outer ? (int64_t)table_hash(table_key_of_text(level->place.label)) : 0,
                  (int64_t)(frame->function ? frame->function : frame->site),
                  dumpi_trace_describe(trace)->rank));
    if (!found->sites.count)
        *found = uses_of(known, trace, level);
    return *found;
}

bool is_thin_wrapper(symbols *known, const dumpi_trace *trace, const path_level *level) {
    enum { TO_PASS_ARGUMENTS = 160, TO_CHECK_THEM = 512 }; /* bytes of code */
    bool is_so_named = is_named_for_communicating(&level->place);
    if (!level->frame)
        return is_so_named;
    /* Of an inlined function it is unknown how much comes before the call. */
    uint64_t offset = level->place.outer || !level->frame->function
                          ? TO_PASS_ARGUMENTS
                          : (level->frame->site - level->frame->function) & UINT32_MAX;
    if (!is_so_named && offset > TO_CHECK_THEM)
        return false;
    uses found = known_uses_of(known, trace, level);
    size_t sites = found.sites.count, callers = found.callers.count;
    if (callers >= MANY)
        return sites <= MANY && (is_so_named || offset <= TO_CHECK_THEM);
    if (callers > 1)
        return is_so_named ? sites < MANY && offset <= TO_CHECK_THEM
                           : sites == 1 && offset <= TO_PASS_ARGUMENTS;
    return is_so_named && sites == 1 && offset <= TO_PASS_ARGUMENTS;
}

bool has_several_callers(symbols *known, const dumpi_trace *trace, const path_level *level) {
    return level->frame && known_uses_of(known, trace, level).callers.count > 1;
}
