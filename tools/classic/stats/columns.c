#include "classic/stats/columns.h"

#include "lib/escape.h"
#include "lib/measure.h"
#include "lib/message.h"
#include <inttypes.h>
#include <regex.h>
#include <stdlib.h>
#include <strings.h>

enum { SIZE_CLASSES = 40, FIXED_COLUMNS = 5, CELL_WIDTH = 20 };

/* ---- Sets of calls ---- */

static bool is_any(const dumpi_signature *call) {
    return call != NULL;
}

static bool is_mpi(const dumpi_signature *call) {
    return !is_region_edge(call);
}

static bool sends(const dumpi_signature *call) {
    return call->role == DUMPI_ROLE_SEND || call->role == DUMPI_ROLE_SENDRECV;
}

static bool receives(const dumpi_signature *call) {
    return call->role == DUMPI_ROLE_RECEIVE || call->role == DUMPI_ROLE_SENDRECV;
}

static bool waits(const dumpi_signature *call) {
    bool is_wait = call->role == DUMPI_ROLE_COMPLETION || call->role == DUMPI_ROLE_PROBE ||
                   call->pattern == DUMPI_PATTERN_EXPOSE_END;
    return call->role == DUMPI_ROLE_START || (is_wait && !(call->flags & DUMPI_SIGNATURE_POLL));
}

static bool is_io(const dumpi_signature *call) {
    unsigned label = call->label % DUMPI_LABEL_LARGE;
    return call->role == DUMPI_ROLE_IO ||
           (label >= DUMPI_CALL_File_open && label <= DUMPI_CALL_MPIO_Testsome);
}

/* Among the classic calls, sst-dumpi's choice follows no rule. */
static bool is_collective(const dumpi_signature *call) {
    static const uint16_t spans[][2] = {
        {52, 62},   {65, 67},   {84, 87},   {91, 91},   {124, 125}, {135, 136}, {155, 156},
        {171, 171}, {230, 231}, {233, 234}, {238, 238}, {240, 240}, {243, 243}, {245, 245},
        {249, 249}, {251, 251}, {261, 261}, {263, 263}, {265, 276}, {279, 279}, {281, 281}};
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        if (call->label >= spans[i][0] && call->label <= spans[i][1])
            return true;
    return !(call->flags & DUMPI_SIGNATURE_CLASSIC) && call->flags & DUMPI_SIGNATURE_COLLECTIVE;
}

static bool choose_by_name(column *made) {
    static const struct {
        const char *name;
        bool (*has)(const dumpi_signature *call);
    } sets[] = {{"all", is_any},  {"mpi", is_mpi},        {"non-mpi", is_region_edge},
                {"sends", sends}, {"recvs", receives},    {"wait", waits},
                {"io", is_io},    {"coll", is_collective}};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        if (strcasecmp(sets[i].name, made->set) != 0)
            continue;
        for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
            made->has_label[label] = dumpi_signature_of(label) && sets[i].has(dumpi_signature_of(label));
        return true;
    }
    return false;
}

static bool choose_by_pattern(column *made) {
    regex_t pattern;
    int code = regcomp(&pattern, made->set, REG_EXTENDED | REG_ICASE);
    if (code) {
        char reason[128];
        regerror(code, &pattern, reason, sizeof reason);
        message_say("'%s' is no regular expression: %s", made->set, reason);
        return false;
    }
    bool has_any = false;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *call = dumpi_signature_of(label);
        regmatch_t match;
        made->has_label[label] = call && regexec(&pattern, call->name, 1, &match, 0) == 0 && !match.rm_so &&
                                 !call->name[match.rm_eo];
        has_any |= made->has_label[label];
    }
    regfree(&pattern);
    if (!has_any)
        message_say("no call is named '%s'", made->set);
    return true;
}

bool columns_add(columns *all, char letter, const char *set) {
    column *made = ARRAY_ADD(all->list);
    made->letter = letter;
    made->set = set;
    return choose_by_name(made) || choose_by_pattern(made);
}

void columns_free(columns *all) {
    free(all->list.items);
    words_free(&all->counters);
}

bool columns_have(const columns *all, const char *letters) {
    for (size_t i = 0; i < all->list.count; i++)
        if (strchr(letters, all->list.items[i].letter))
            return true;
    return false;
}

/* ---- Summing ---- */

static size_t width_of(const columns *all, const column *one) {
    switch (one->letter) {
    case 't':
        return 2 * METER_FIRST_COUNTER;
    case 'p':
        return 2 * all->counters.count;
    case 'x':
        return all->rank_count;
    case 'l':
        return 2 * SIZE_CLASSES;
    default:
        return 1;
    }
}

size_t columns_cell_count(const columns *all) {
    size_t count = 0;
    for (size_t i = 0; i < all->list.count; i++)
        count += width_of(all, &all->list.items[i]);
    return count;
}

/* Each meter has a cell for inside the set's calls and one for outside. */
static void sum_meters(const sample *more, bool is_in_set, size_t first, size_t count, int64_t *cells) {
    for (size_t i = 0; i < count; i++) {
        int64_t within = is_in_set ? more->within[first + i] : 0;
        add_to(&cells[2 * i], within);
        add_to(&cells[2 * i + 1], more->since ? difference(more->since[first + i], within) : 0);
    }
}

static void count_size(int64_t bytes, int64_t *cells) {
    if (bytes > 0)
        cells[2 * (bytes > 1 ? lesser(64 - __builtin_clzll((uint64_t)bytes - 1), SIZE_CLASSES - 1) : 0)]++;
}

static void sum_call(const columns *all, char letter, const sample *more, int64_t *cells) {
    volume bytes = more->bytes;
    if (letter == 'l') {
        count_size(bytes.sent, cells);
        count_size(bytes.received, cells + 1);
    } else if (letter != 'x') {
        add_to(cells, letter == 's'   ? bytes.sent
                      : letter == 'r' ? bytes.received
                                      : greater((int64_t)more->folded, 1));
    } else if ((uint32_t)bytes.dest < all->rank_count) {
        add_to(&cells[bytes.dest], bytes.sent);
    }
}

void columns_sum(const columns *all, const sample *more, int64_t *cells) {
    for (const column *one = all->list.items; one < all->list.items + all->list.count; one++) {
        bool is_in_set = more->label < DUMPI_LABEL_LIMIT && one->has_label[more->label];
        size_t width = width_of(all, one);
        if (one->letter == 't' || one->letter == 'p')
            sum_meters(more, is_in_set, one->letter == 't' ? 0 : METER_FIRST_COUNTER, width / 2, cells);
        else if (is_in_set)
            sum_call(all, one->letter, more, cells);
        cells += width;
    }
}

/* ---- Printing, in sst-dumpi's words ---- */

static void describe(output *out, const columns *all, const column *one, size_t index) {
    bool is_second = index % 2;
    switch (one->letter) {
    case 't':
        output_printf(out, "%sprofiled %s time for pattern \"%s\"", is_second ? "un" : "",
                      index / 2 == METER_CPU ? "CPU" : "wall", one->set);
        break;
    case 'p':
        output_text(out, "performance counter ");
        escape_plain(out, all->counters.items[index / 2]);
        output_text(out, is_second ? " outside MPI" : " inside MPI");
        break;
    case 'x':
        output_printf(out, "bytes sent by funcs matching \"%s\" to node %zu", one->set, index);
        break;
    case 'l':
        output_printf(out, "%s from %" PRIu64 " up to %" PRIu64 " bytes for %s",
                      is_second ? "recvs" : "sends", (UINT64_C(1) << index / 2) / 2 + 1,
                      UINT64_C(1) << index / 2, one->set);
        break;
    default:
        output_printf(out, "%s for pattern \"%s\"",
                      one->letter == 's'   ? "total sends"
                      : one->letter == 'r' ? "total receives"
                                           : "Call count",
                      one->set);
    }
}

void columns_print_heading(output *out, const columns *all) {
    int64_t number = FIXED_COLUMNS;
    for (const column *one = all->list.items; one < all->list.items + all->list.count; one++) {
        for (size_t i = 0; i < width_of(all, one); i++) {
            output_printf(out, "# Column %" PRId64 " is ", ++number);
            describe(out, all, one, i);
            output_char(out, '\n');
        }
    }
    output_text(out, "#\n# ");
    for (int64_t i = 1; i <= number; i++)
        columns_print_cell(out, CELL_WIDTH, i, false);
    output_char(out, '\n');
}

void columns_print_cell(output *out, int width, int64_t value, bool is_time) {
    char text[2 * DIGITS_ROOM];
    size_t length = (size_t)((is_time ? digits_seconds(text, value) : digits_signed(text, value)) - text),
           blanks = length < (size_t)width ? (size_t)width - length : 0;
    memset(output_take(out, blanks), ' ', blanks);
    output_bytes(out, text, length);
    output_char(out, ' ');
}

void columns_print_cells(output *out, const columns *all, const int64_t *cells) {
    for (const column *one = all->list.items; one < all->list.items + all->list.count; one++)
        for (size_t i = 0; i < width_of(all, one); i++, cells++)
            columns_print_cell(out, CELL_WIDTH, one->letter == 't' ? greater(0, *cells) : *cells,
                               one->letter == 't');
}
