#include "inspect/info/summary.h"
#include "lib/units.h"

enum { HEADING_WIDTH = 12, MOST_LINES = 8, MOST_SETTINGS = 32, MOST_CALLS = 10 };

typedef struct page {
    output *out;
    const summary *all;
    bool all_lines;
    const char *heading; /* for the next line, which is then the first of its topic */
} page;

static output *start_line(page *on) {
    output_printf(on->out, "%-*s", HEADING_WIDTH, on->heading);
    on->heading = "";
    return on->out;
}

/* Whether item `index` of `count` gets a line. In place of the first that does not, it says how many follow.
 */
static bool has_room(page *on, size_t index, size_t count, size_t most) {
    if (on->all_lines || index < most || count == most + 1)
        return index < count;
    if (index < count)
        output_printf(start_line(on), "... and %s more (--all shows them)\n",
                      units_count(count - index).text);
    return false;
}

static void print_topic(page *on, const char *heading, topic about) {
    const groups *found = &on->all->topics[about];
    on->heading = heading;
    for (size_t i = 0;
         has_room(on, i, found->list.count, about == TOPIC_SETTINGS ? MOST_SETTINGS : MOST_LINES); i++) {
        const group *item = &found->list.items[i];
        output *out = start_line(on);
        if (ranges_size(&item->ranks) < on->all->ranks) {
            ranges_print_named(out, "rank", &item->ranks);
            output_text(out, ": ");
        }
        escape_plain(out, item->text);
        output_char(out, '\n');
    }
}

static void print_run(page *on, const run_input *in) {
    const dumpi_run_info *run = in->about;
    on->heading = "Trace";
    output *out = start_line(on);
    escape_plain(out, run_input_name(in));
    output_printf(out, " (%s)\n", units_bytes(on->all->bytes).text);
    on->heading = "Started";
    output_printf(start_line(on), "%s%s",
                  run->start_time ? units_date(run->start_time).text : "at an unknown time",
                  *run->user ? " by " : "");
    escape_plain(out, run->user);
    output_text(out, *run->host ? " on " : "");
    escape_plain(out, run->host);
    output_text(out, on->all->spawned ? ", spawned by another MPI job\n" : "\n");
    on->heading = "Ranks";
    output_unsigned(start_line(on), on->all->ranks);
    if (run->size > on->all->ranks)
        output_printf(out, " of %u", run->size);
    size_t hosts = on->all->places.details.count;
    output_printf(out, " on %zu host%s", hosts, units_plural(hosts));
    if (in->missing.count) {
        output_text(out, "; missing: ");
        ranges_print_named(out, "rank", &in->missing);
    }
    output_char(out, '\n');
    on->heading = "Duration";
    if (on->all->longest_ns)
        output_printf(start_line(on), "%s from MPI_Init to MPI_Finalize\n",
                      units_duration(on->all->longest_ns).text);
}

static void print_if_known(output *out, const char *before, const char *noun, const ranges *set) {
    if (!set->count)
        return;
    output_text(out, before);
    ranges_print_named(out, noun, set);
}

static void print_host(output *out, const group *ranks, const host_placement *host) {
    escape_plain(out, ranks->text);
    print_if_known(out, ": ", "rank", &ranks->ranks);
    print_if_known(out, ", bound to ", "core", &host->cores);
    print_if_known(out, " of ", "package", &host->packages);
    print_if_known(out, ", ", "NUMA node", &host->numa_nodes);
    if (host->bound.count)
        print_if_known(out, "; not bound: ", "rank", &host->unbound);
    else if (host->unbound.count)
        output_text(out, ", not bound");
    output_char(out, '\n');
}

static void print_placement(page *on) {
    const placement *places = &on->all->places;
    on->heading = "Placement";
    for (size_t i = 0; has_room(on, i, places->details.count, MOST_LINES); i++)
        print_host(start_line(on), &places->hosts.list.items[i], &places->details.items[i]);
    print_topic(on, "Binding", TOPIC_BINDING);
    on->heading = "Warning";
    for (size_t i = 0; has_room(on, i, places->shared.count, MOST_LINES); i++) {
        const shared_cores *shared = &places->shared.items[i];
        ranges_print_named(start_line(on), "rank", &shared->ranks);
        print_if_known(on->out, " share ", "core", &shared->cores);
        output_text(on->out, " on ");
        escape_plain(on->out, shared->host);
        output_char(on->out, '\n');
    }
    print_topic(on, "Mesh", TOPIC_MESH);
}

static void print_offsets(output *out, const host_placement *host) {
    if (!host->clock_sample_count)
        output_text(out, ": not compared with rank 0's");
    for (size_t i = 0; i < host->clock_sample_count; i++) {
        output_text(out, i ? ", " : ": offset ");
        output_seconds(out, host->clock_samples[i].offset_ns);
        output_printf(out, " s +/- %s at %s", units_duration(host->clock_samples[i].error_ns).text,
                      i ? "MPI_Finalize" : "MPI_Init");
    }
    output_char(out, '\n');
}

static void print_clocks(page *on) {
    const placement *places = &on->all->places;
    print_topic(on, "Clock", TOPIC_CLOCK_SOURCE);
    int64_t worst_ns = -1;
    for (size_t i = 0; i < places->details.count; i++)
        for (size_t j = 0; j < places->details.items[i].clock_sample_count; j++)
            if (places->details.items[i].clock_samples[j].error_ns > worst_ns)
                worst_ns = places->details.items[i].clock_samples[j].error_ns;
    if (worst_ns < 0 && places->details.count > 1)
        output_text(start_line(on), "the hosts' clocks were not compared, so their times do not line up\n");
    for (size_t i = 0; worst_ns >= 0 && has_room(on, i, places->details.count, MOST_LINES); i++) {
        escape_plain(start_line(on), places->hosts.list.items[i].text);
        print_offsets(on->out, &places->details.items[i]);
    }
    if (worst_ns >= 0 && places->details.count > MOST_LINES)
        output_printf(start_line(on), "the largest error is %s\n", units_duration(worst_ns).text);
}

static void print_scopes(page *on) {
    static const char *const headings[SUMMARY_SCOPE_KINDS] = {"Comms", "Windows", "Files"};
    on->heading = headings[0];
    if (!on->all->atlas)
        output_text(start_line(on), "--all reads the calls to find them\n");
    for (size_t kind = 0; kind < COUNT_OF(headings); kind++) {
        const scope_list *list = &on->all->scopes[kind];
        on->heading = headings[kind];
        for (size_t i = 0; (kind || list->count > 1) && has_room(on, i, list->count, MOST_LINES); i++) {
            scopes_print(start_line(on), list->items[i], on->all_lines);
            output_char(on->out, '\n');
        }
    }
}

/* What a profile has only in its totals needs no remark. */
static void end_with_recorded(output *out, const call_total *calls) {
    if (calls->folded || (calls->held != calls->made && (calls->held || calls->summed != calls->made))) {
        output_printf(out, " (%s recorded", units_count(calls->held).text);
        if (calls->folded)
            output_printf(out, ", %s folded", units_count(calls->folded).text);
        if (calls->summed)
            output_printf(out, ", %s in the totals", units_count(calls->summed).text);
        output_char(out, ')');
    }
    output_char(out, '\n');
}

static void print_calls(page *on) {
    const summary *all = on->all;
    size_t called = 0;
    while (called < COUNT_OF(all->calls) && all->calls[called].made)
        called++;
    on->heading = "Calls";
    units_text total = units_count(all->total.made);
    output_printf(start_line(on), "%s  in all", total.text);
    end_with_recorded(on->out, &all->total);
    for (size_t i = 0; has_room(on, i, called, MOST_CALLS); i++) {
        output_printf(start_line(on), "%*s  %s", (int)strlen(total.text),
                      units_count(all->calls[i].made).text, all->calls[i].signature->name);
        end_with_recorded(on->out, &all->calls[i]);
    }
}

static void print_samples(page *on, const char *heading) {
    const sample_total *samples = &on->all->samples;
    on->heading = heading;
    output_printf(start_line(on), "%s, for %s of CPU time between the calls",
                  units_count(samples->count).text, units_duration(samples->time_ns).text);
    if (samples->ranks < on->all->ranks)
        output_printf(on->out, ", on %zu rank%s", samples->ranks, units_plural(samples->ranks));
    if (samples->unknown_ns)
        output_printf(on->out, "; %s in unknown code",
                      units_share(samples->unknown_ns, samples->time_ns).text);
    output_char(on->out, '\n');
}

void summary_print(output *out, const summary *all, const run_input *in, bool all_lines) {
    static const char *const headings[] = {"Command", "Directory", "MPI",      "Tracer", "Unwrapped",
                                           "Format",  "Profile",   "Samples",  "Ended",  "In call",
                                           "Dropped", "Settings",  "Counters", "Keyvals"};
    page on = {out, all, all_lines, ""};
    print_run(&on, in);
    for (topic about = 0; about < COUNT_OF(headings); about++) {
        bool continues = about == TOPIC_SAMPLING && all->samples.ranks;
        if (continues)
            print_samples(&on, headings[about]);
        print_topic(&on, continues ? "" : headings[about], about);
        if (about == TOPIC_SETTINGS && *on.heading && all->topics[TOPIC_MPI].list.count)
            output_text(start_line(&on), "the defaults\n");
    }
    print_placement(&on);
    print_clocks(&on);
    print_topic(&on, "CPU times", TOPIC_CPU_TIME);
    print_scopes(&on);
    print_calls(&on);
}
