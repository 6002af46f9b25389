#include "analysis/matrix/traffic.h"

#include "lib/units.h"
#include <stdlib.h>

enum { LARGEST_GRID = 8, USUAL_EDGES = 20 };

static const char *const reach_keys[] = {"self", "numa", "host", "network", "unknown"};

static void sums_cells(sheet *to, const traffic *of, traffic_sums sums) {
    sheet_number(to, COLUMN("Messages", "messages"), SHEET_COUNT, (int64_t)sums.messages, SHEET_EXACT);
    sheet_number(to, COLUMN("Bytes", "bytes"), SHEET_BYTES, sums.bytes,
                 !of->unsized || !sums.messages ? SHEET_EXACT
                 : sums.bytes                   ? SHEET_AT_LEAST
                                                : SHEET_UNKNOWN);
    sheet_share(to, "of all", sums.bytes, of->all.bytes);
}

static void edge_row(sheet *to, const void *item, const void *context) {
    const traffic_edge *edge = item;
    sheet_number(to, COLUMN("From", "from"), SHEET_PLAIN, edge->from, SHEET_EXACT);
    sheet_number(to, COLUMN("To", "to"), SHEET_PLAIN, edge->to, SHEET_EXACT);
    sums_cells(to, context, edge->sums);
    sheet_text(to, COLUMN("Reach", "reach"), reach_keys[traffic_reach_of(context, edge->from, edge->to)]);
}

typedef struct subtotal {
    const char *text, *key;
    traffic_sums sums;
} subtotal;

static void subtotal_row(sheet *to, const void *item, const void *context) {
    const subtotal *part = item;
    sheet_text(to, COLUMN("Traffic", "name"), sheet_json(to) ? part->key : part->text);
    sums_cells(to, context, part->sums);
}

static void print_subtotals(json *to, const traffic *of, sheet_format format) {
    subtotal reaches[TRAFFIC_REACHES], kinds[TRAFFIC_KINDS];
    size_t reach_count = 0, kind_count = 0;
    for (traffic_reach reach = 0; reach < TRAFFIC_REACHES; reach++)
        if (format == SHEET_JSON || of->by_reach[reach].messages)
            reaches[reach_count++] =
                (subtotal){traffic_reach_text(reach), reach_keys[reach], of->by_reach[reach]};
    for (traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++)
        if (of->kinds >> kind & 1)
            kinds[kind_count++] =
                (subtotal){traffic_kind_text(kind), traffic_kind_text(kind), of->by_kind[kind]};
    print_blank_line(to->out, format);
    sheet_print(&(sheet_plan){format, to, "by_reach", true, reaches, reach_count, sizeof *reaches, 0,
                              subtotal_row, of});
    if (format == SHEET_TEXT && kind_count == 1)
        return;
    print_blank_line(to->out, format);
    sheet_print(
        &(sheet_plan){format, to, "by_kind", true, kinds, kind_count, sizeof *kinds, 0, subtotal_row, of});
}

/* ---- Text ---- */

typedef struct grid_line {
    uint32_t from;
    traffic_sums to[LARGEST_GRID];
} grid_line;

typedef struct grid {
    uint32_t size;
    bool shows_bytes;
} grid;

static void grid_row(sheet *to, const void *item, const void *context) {
    const grid_line *line = item;
    const grid *shape = context;
    sheet_number(to, COLUMN(shape->shows_bytes ? "   Bytes from" : "Messages from", NULL), SHEET_PLAIN,
                 line->from, SHEET_EXACT);
    for (uint32_t rank = 0; rank < shape->size; rank++) {
        const char title[] = {'t', 'o', ' ', (char)('0' + rank), '\0'};
        traffic_sums sums = line->to[rank];
        sheet_number(to, COLUMN(title, NULL), shape->shows_bytes ? SHEET_BYTES : SHEET_COUNT,
                     shape->shows_bytes ? sums.bytes : (int64_t)sums.messages,
                     sums.messages ? SHEET_EXACT : SHEET_BLANK);
    }
}

static void print_grids(json *to, const traffic *of) {
    grid_line lines[LARGEST_GRID] = {0};
    size_t count = 0;
    for (const traffic_edge *edge = of->edges.items; edge < of->edges.items + of->edges.count; edge++) {
        count += !count || lines[count - 1].from != edge->from;
        lines[count - 1].from = edge->from;
        lines[count - 1].to[edge->to] = edge->sums;
    }
    for (int shows_bytes = of->all.bytes || !of->unsized; shows_bytes >= 0; shows_bytes--) {
        output_char(to->out, '\n');
        sheet_print(&(sheet_plan){SHEET_TEXT, to, .items = lines, count, sizeof *lines, 0, grid_row,
                                  &(grid){of->size, shows_bytes}});
    }
}

static bool fits_grid(const traffic *of) {
    bool fits = of->size <= LARGEST_GRID;
    for (size_t i = 0; fits && i < of->edges.count; i++)
        fits = of->edges.items[i].from < of->size && of->edges.items[i].to < of->size;
    return fits;
}

static bool outweighs(traffic_sums left, traffic_sums right) {
    return left.bytes != right.bytes ? left.bytes > right.bytes : left.messages > right.messages;
}

static void print_edges(json *to, const traffic *of, bool is_full) {
    traffic_edge best[USUAL_EDGES + 1];
    traffic_heaviest(of, outweighs, best, USUAL_EDGES);
    output_char(to->out, '\n');
    sheet_print(&(sheet_plan){SHEET_TEXT, to, .items = is_full ? of->edges.items : best, of->edges.count,
                              sizeof *best, is_full ? 0 : USUAL_EDGES, edge_row, of});
}

static void print_text(json *to, const traffic *of, bool is_full) {
    if (of->edges.count) {
        print_subtotals(to, of, SHEET_TEXT);
        if (!is_full && fits_grid(of))
            print_grids(to, of);
        else
            print_edges(to, of, is_full);
    }
    const char *before = "\n";
    for (traffic_kind kind = 0; kind < TRAFFIC_KINDS; kind++) {
        if (!of->left_out[kind].messages)
            continue;
        output_printf(to->out, "%sNot counted: %s %s operation%s; see --traffic\n", before,
                      units_count(of->left_out[kind].messages).text, traffic_kind_text(kind),
                      units_plural(of->left_out[kind].messages));
        before = "";
    }
}

static void total_row(sheet *to, const void *item, const void *context) {
    (void)item;
    sheet_text(to, COLUMN(NULL, "name"), "total");
    sums_cells(to, context, ((const traffic *)context)->all);
}

void traffic_print(output *out, const traffic *result, print_style style) {
    json to = {.out = out};
    if (style.format == SHEET_JSON) {
        json_open(&to, NULL, '{');
        json_unsigned(&to, "ranks", result->size);
        sheet_print_member(&to, total_row, result);
        print_subtotals(&to, result, SHEET_JSON);
    }
    findings_print(&to, style.format, &result->findings);
    if (style.format == SHEET_TEXT)
        print_text(&to, result, style.is_full);
    else
        sheet_print(&(sheet_plan){style.format, &to, "edges", SHEET_OF(result->edges), 0, edge_row, result});
    caveats_print(&to, style.format, &result->caveats);
    if (style.format == SHEET_JSON)
        output_text(out, "}\n");
}
