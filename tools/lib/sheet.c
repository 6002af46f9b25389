#include "lib/sheet.h"

#include "lib/memory.h"
#include "lib/units.h"
#include "lib/width.h"
#include <ctype.h>
#include <stdlib.h>

enum { COLUMN_GAP = 2, NARROW_TEXT = 32 };

typedef struct column_layout {
    size_t width;
    bool is_text;
    bool is_attached; /* its title goes on from the one before, as in "Max  rank" */
} column_layout;

struct sheet {
    const sheet_plan *plan;
    output *out;
    bool is_heading, is_measuring;
    size_t column;
    size_t spaces; /* owed before the next cell that is not empty, so that no line ends in any */
    ARRAY_OF(column_layout) columns;
    /* Text that is too wide comes in blocks. Each has the columns that name a row, and a span of the others.
     */
    size_t key_count, block_start, block_end;
    output cell, fitted;
};

static void measure_cell(sheet *to, size_t index, bool is_left) {
    const char *text = output_string(&to->cell);
    if (index == to->columns.count)
        *ARRAY_ADD(to->columns) =
            (column_layout){.is_text = is_left, .is_attached = islower((unsigned char)*text)};
    size_t width = width_of(text), *room = &to->columns.items[index].width;
    *room = width > *room ? width : *room;
}

static void place_cell(sheet *to, bool is_left) {
    size_t index = to->column++;
    if (to->is_measuring) {
        measure_cell(to, index, is_left);
        return;
    }
    if (index >= to->key_count && (index < to->block_start || index >= to->block_end))
        return;
    size_t room = to->columns.items[index].width;
    output_clear(&to->fitted);
    width_fit(&to->fitted, output_string(&to->cell), room);
    size_t width = width_of(output_string(&to->fitted));
    to->spaces += is_left ? 0 : room - width;
    if (width) {
        output_printf(to->out, "%*s%s", (int)to->spaces, "", to->fitted.start);
        to->spaces = 0;
    }
    to->spaces += COLUMN_GAP + (is_left ? room - width : 0);
}

static void write_csv_text(sheet *to, const char *text) {
    output_clear(&to->cell);
    escape_plain(&to->cell, text);
    const char *plain = output_string(&to->cell);
    if (plain[strcspn(plain, "\",;")] || !(*plain >= 'A' || !*plain))
        escape_csv(to->out, plain, output_length(&to->cell));
    else
        output_text(to->out, plain);
}

/* Returns whether the caller has a value to write: to `cell` for text, and else to `out`. */
static bool begin_cell(sheet *to, sheet_column column, bool is_left) {
    sheet_format format = to->plan->format;
    if (!(format == SHEET_TEXT ? column.title : column.key))
        return false;
    output_clear(&to->cell);
    if (format == SHEET_JSON)
        json_value(to->plan->to, column.key);
    if (format == SHEET_CSV && to->column++)
        output_char(to->out, ',');
    if (to->is_heading && format == SHEET_CSV)
        write_csv_text(to, column.key);
    if (to->is_heading && format == SHEET_TEXT) {
        escape_plain(&to->cell, column.title);
        place_cell(to, is_left);
    }
    return !to->is_heading;
}

static void write_for_people(output *out, sheet_unit unit, int64_t value) {
    if (unit == SHEET_PLAIN || (value < 0 && unit != SHEET_NS))
        output_signed(out, value);
    else
        output_text(out, unit == SHEET_NS      ? units_duration(value).text
                         : unit == SHEET_BYTES ? units_bytes((uint64_t)value).text
                                               : units_count((uint64_t)value).text);
}

void sheet_number(sheet *to, sheet_column column, sheet_unit unit, int64_t value, sheet_trust trust) {
    static const char *const marks[] = {"?", "", "<=", ">=", ""};
    if (!begin_cell(to, column, false))
        return;
    if (to->plan->format == SHEET_TEXT) {
        output_text(&to->cell, marks[trust]);
        if (trust != SHEET_UNKNOWN && trust != SHEET_BLANK)
            write_for_people(&to->cell, unit, value);
        place_cell(to, false);
    } else if (trust != SHEET_UNKNOWN) {
        output_signed(to->out, value);
    } else if (to->plan->format == SHEET_JSON) {
        output_text(to->out, "null");
    }
}

void sheet_text(sheet *to, sheet_column column, const char *text) {
    sheet_format format = to->plan->format;
    if (format == SHEET_JSON && to->plan->is_keyed && !to->column++) {
        json_key_from_trace(to->plan->to, text);
        json_open(to->plan->to, NULL, '{');
    } else if (!begin_cell(to, column, true)) {
        return;
    } else if (format == SHEET_TEXT) {
        escape_plain(&to->cell, text ? text : "");
        place_cell(to, true);
    } else if (format == SHEET_CSV) {
        write_csv_text(to, text ? text : "");
    } else if (text) {
        escape_json(to->out, text, strlen(text));
    } else {
        output_text(to->out, "null");
    }
}

void sheet_share(sheet *to, const char *title, int64_t part, int64_t whole) {
    if (!begin_cell(to, COLUMN(title, NULL), false))
        return;
    output_text(&to->cell, whole > 0 ? units_share(part, whole).text : "");
    place_cell(to, false);
}

void sheet_value(sheet *to, const char *key, const char *value) {
    if (!begin_cell(to, COLUMN(NULL, key), true))
        return;
    if (to->plan->format == SHEET_CSV && strpbrk(value, "\","))
        escape_csv(to->out, value, strlen(value));
    else
        output_text(to->out, value);
}

json *sheet_json(sheet *to) {
    return to->plan->format == SHEET_JSON ? to->plan->to : NULL;
}

static void print_row(sheet *to, const void *item) {
    const sheet_plan *plan = to->plan;
    to->column = to->spaces = 0;
    if (plan->format == SHEET_JSON && !plan->is_keyed)
        json_open(plan->to, NULL, '{');
    plan->row(to, item, plan->context);
    if (plan->format == SHEET_JSON)
        json_close(plan->to, '}');
    else if (!to->is_measuring)
        output_char(to->out, '\n');
}

static void print_rows(sheet *to, size_t count) {
    const sheet_plan *plan = to->plan;
    if (plan->format != SHEET_JSON) {
        void *blank = memory_zeroed(1, plan->item_size);
        to->is_heading = true;
        print_row(to, blank);
        to->is_heading = false;
        free(blank);
    }
    for (size_t i = 0; i < count && !to->out->error; i++)
        print_row(to, (const char *)plan->items + i * plan->item_size);
}

/* With a gap after each column, and texts no wider than `cap`. */
static size_t width_of_columns(const sheet *to, size_t start, size_t end, size_t cap) {
    size_t sum = 0;
    for (size_t i = start; i < end; i++) {
        const column_layout *column = &to->columns.items[i];
        sum += COLUMN_GAP + (column->is_text && column->width > cap ? cap : column->width);
    }
    return sum;
}

/* Narrows the widest texts among these columns until they fit `room`, or are down to `least`. */
static void narrow_texts(sheet *to, size_t start, size_t end, size_t room, size_t least) {
    size_t cap = least, longest = width_of_columns(to, start, end, SIZE_MAX);
    while (cap < longest && width_of_columns(to, start, end, cap + 1) <= room)
        cap++;
    for (size_t i = start; i < end; i++)
        if (to->columns.items[i].is_text && to->columns.items[i].width > cap)
            to->columns.items[i].width = cap;
}

/* The end of the next block, which has at least one column. */
static size_t end_of_block(const sheet *to, size_t room) {
    size_t start = to->block_start, end = start + 1;
    while (end < to->columns.count && width_of_columns(to, start, end + 1, NARROW_TEXT) <= room)
        end++;
    size_t apart = end;
    while (apart > start && apart < to->columns.count && to->columns.items[apart].is_attached)
        apart--;
    return apart > start ? apart : end;
}

static void print_blocks(sheet *to, size_t count) {
    enum { LEAST_TEXT = 8 };
    size_t room = width_of_terminal() + COLUMN_GAP, all = to->columns.count;
    to->key_count = all > 0;
    while (to->key_count < all && to->columns.items[to->key_count].is_text)
        to->key_count++;
    if (width_of_columns(to, 0, all, NARROW_TEXT) <= room)
        narrow_texts(to, 0, all, room, NARROW_TEXT);
    else
        narrow_texts(to, 0, to->key_count, room * 3 / 5, LEAST_TEXT);
    size_t keys = width_of_columns(to, 0, to->key_count, SIZE_MAX);
    room = room > keys ? room - keys : 0;
    to->block_start = to->key_count;
    do {
        to->block_end = to->block_start < all ? end_of_block(to, room) : all;
        narrow_texts(to, to->block_start, to->block_end, room, LEAST_TEXT);
        output_text(to->out, to->block_start > to->key_count ? "\n" : "");
        print_rows(to, count);
        to->block_start = to->block_end;
    } while (to->block_start < all);
}

static void print_text(sheet *to) {
    const sheet_plan *plan = to->plan;
    size_t count = plan->most_shown && plan->count > plan->most_shown ? plan->most_shown : plan->count;
    to->is_measuring = true;
    print_rows(to, count);
    to->is_measuring = false;
    print_blocks(to, count);
    if (count < plan->count)
        output_printf(to->out, "... and %s more; --all shows them\n", units_count(plan->count - count).text);
}

void sheet_print(const sheet_plan *plan) {
    sheet to = {.plan = plan, .out = plan->to->out, .cell = output_in_memory(), .fitted = output_in_memory()};
    if (plan->format == SHEET_JSON)
        json_open(plan->to, plan->key, plan->is_keyed ? '{' : '[');
    if (plan->format == SHEET_TEXT)
        print_text(&to);
    else
        print_rows(&to, plan->count);
    if (plan->format == SHEET_JSON)
        json_close(plan->to, plan->is_keyed ? '}' : ']');
    free(to.columns.items);
    output_free(&to.cell);
    output_free(&to.fitted);
}

void sheet_print_member(json *to, void (*row)(sheet *to, const void *item, const void *context),
                        const void *context) {
    sheet_plan plan = {.format = SHEET_JSON, .to = to, .is_keyed = true, .row = row, .context = context};
    sheet member = {.plan = &plan, .out = to->out};
    print_row(&member, NULL);
}
