#include "lib/sheet.h"

#include "lib/memory.h"
#include "lib/units.h"
#include <stdlib.h>

enum { COLUMN_GAP = 2 };

struct sheet {
    const sheet_plan *plan;
    output *out;
    bool is_heading, is_measuring;
    size_t column;
    size_t spaces; /* owed before the next cell that is not empty, so that no line ends in any */
    ARRAY_OF(size_t) widths;
    output cell;
};

static size_t width_of(const output *text) {
    size_t width = 0;
    for (const char *at = text->start; at < text->at; at++)
        width += (*at & 0xc0) != 0x80;
    return width;
}

static void place_cell(sheet *to, bool is_left) {
    size_t width = width_of(&to->cell);
    size_t *room = to->column < to->widths.count ? &to->widths.items[to->column] : ARRAY_ADD(to->widths);
    to->column++;
    *room = width > *room ? width : *room;
    if (to->is_measuring)
        return;
    to->spaces += is_left ? 0 : *room - width;
    if (width) {
        output_printf(to->out, "%*s", (int)to->spaces, "");
        output_bytes(to->out, to->cell.start, output_length(&to->cell));
        to->spaces = 0;
    }
    to->spaces += COLUMN_GAP + (is_left ? *room - width : 0);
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

void sheet_print(const sheet_plan *plan) {
    sheet to = {.plan = plan, .out = plan->to->out, .cell = output_in_memory()};
    size_t count = plan->count;
    if (plan->format == SHEET_TEXT) {
        count = plan->most_shown && count > plan->most_shown ? plan->most_shown : count;
        to.is_measuring = true;
        print_rows(&to, count);
        to.is_measuring = false;
    }
    if (plan->format == SHEET_JSON)
        json_open(plan->to, plan->key, plan->is_keyed ? '{' : '[');
    print_rows(&to, count);
    if (plan->format == SHEET_JSON)
        json_close(plan->to, plan->is_keyed ? '}' : ']');
    if (count < plan->count)
        output_printf(to.out, "... and %s more; --all shows them\n", units_count(plan->count - count).text);
    free(to.widths.items);
    output_free(&to.cell);
}

void sheet_print_member(json *to, void (*row)(sheet *to, const void *item, const void *context),
                        const void *context) {
    sheet_plan plan = {.format = SHEET_JSON, .to = to, .is_keyed = true, .row = row, .context = context};
    sheet member = {.plan = &plan, .out = to->out};
    print_row(&member, NULL);
}
