#include "analysis/report/overview.h"

#include "analysis/report/excerpt.h"
#include "inspect/info/summary.h"
#include "lib/path.h"
#include "lib/units.h"
#include <stdlib.h>

enum { MOST_LINES = 8, MOST_SETTINGS = 32, MOST_HOSTS = 256, MOST_PLACES = 4096 };

static void write_topic(json *to, const char *heading, const summary *all, topic about) {
    const groups *found = &all->topics[about];
    size_t most = about == TOPIC_SETTINGS ? MOST_SETTINGS : MOST_LINES;
    if (!found->list.count)
        return;
    json_open(to, NULL, '{');
    json_text(to, "heading", heading);
    json_unsigned(to, "count", found->list.count);
    json_open(to, "lines", '[');
    for (size_t i = 0; i < found->list.count && i < most; i++) {
        const group *item = &found->list.items[i];
        json_open(to, NULL, '{');
        excerpt_json(to, "text", item->text);
        if (ranges_size(&item->ranks) < all->ranks)
            excerpt_ranges(to, "ranks", "rank", &item->ranks);
        json_close(to, '}');
    }
    json_close(to, ']');
    json_close(to, '}');
}

static void write_selection(json *to, const selection *choice) {
    json_open(to, "selection", '{');
    excerpt_json(to, "ranks", choice->ranks_text);
    excerpt_json(to, "calls", choice->calls_text);
    excerpt_json(to, "from", choice->from_text);
    excerpt_json(to, "to", choice->to_text);
    json_close(to, '}');
}

static void write_run(json *to, const summary *all, const run_input *in) {
    static const char *const headings[TOPIC_COUNT] = {
        [TOPIC_COMMAND] = "Command", [TOPIC_DIRECTORY] = "Directory", [TOPIC_MPI] = "MPI",
        [TOPIC_TRACER] = "Tracer",   [TOPIC_UNWRAPPED] = "Unwrapped", [TOPIC_ENDING] = "Ended",
        [TOPIC_DROPPED] = "Dropped", [TOPIC_SETTINGS] = "Settings",   [TOPIC_COUNTERS] = "Counters",
        [TOPIC_KEYVALS] = "Keyvals", [TOPIC_PROFILE] = "Profile",     [TOPIC_UNRETURNED] = "In call"};
    const dumpi_run_info *run = in->about;
    const groups *commands = &all->topics[TOPIC_COMMAND];
    json_open(to, "run", '{');
    excerpt_json(to, "title", commands->list.count ? commands->list.items[0].text : path_base(run->prefix));
    excerpt_json(to, "trace", path_shortened(run_input_name(in)));
    char *whole_path = path_absolute(run_input_name(in));
    json_text(to, "path", whole_path);
    free(whole_path);
    excerpt_json(to, "user", run->user);
    json_text(to, "started", units_date(run->start_time).text);
    json_text(to, "version", DUMPI_RELEASE);
    json_unsigned(to, "size", run->size);
    json_unsigned(to, "ranks", all->ranks);
    json_unsigned(to, "bytes", all->bytes);
    excerpt_ranges(to, "missing", "rank", &in->missing);
    write_selection(to, &in->choice);
    json_open(to, "topics", '[');
    for (topic about = 0; about < TOPIC_COUNT; about++)
        if (headings[about])
            write_topic(to, headings[about], all, about);
    json_close(to, ']');
    json_close(to, '}');
}

/* Each rank, with the cores that it is bound to. Both lists rise. */
static void write_places(json *to, const ranges *ranks, const host_placement *host) {
    size_t bound = 0;
    json_open(to, "seats", '[');
    for (size_t i = 0; i < ranks->count; i++) {
        for (uint64_t rank = ranks->items[i].first; rank <= ranks->items[i].last; rank++) {
            json_open(to, NULL, '{');
            json_unsigned(to, "rank", rank);
            if (bound < host->bound.count && host->bound.items[bound].rank == rank)
                excerpt_ranges(to, "cores", "core", &host->bound.items[bound++].cores);
            json_close(to, '}');
        }
    }
    json_close(to, ']');
}

static void write_host(json *to, const group *named, const host_placement *host, bool with_places) {
    json_open(to, NULL, '{');
    excerpt_json(to, "name", named->text);
    excerpt_ranges(to, "ranks", "rank", &named->ranks);
    excerpt_ranges(to, "cores", "core", &host->cores);
    excerpt_ranges(to, "packages", "package", &host->packages);
    excerpt_ranges(to, "numa", "NUMA node", &host->numa_nodes);
    excerpt_ranges(to, "unbound", "rank", &host->unbound);
    if (with_places)
        write_places(to, &named->ranks, host);
    json_close(to, '}');
}

static void write_placement(json *to, const summary *all) {
    const placement *places = &all->places;
    json_open(to, "placement", '{');
    json_unsigned(to, "host_count", places->details.count);
    json_open(to, "hosts", '[');
    for (size_t i = 0; i < places->details.count && i < MOST_HOSTS; i++)
        write_host(to, &places->hosts.list.items[i], &places->details.items[i], all->ranks <= MOST_PLACES);
    json_close(to, ']');
    json_unsigned(to, "shared_count", places->shared.count);
    json_open(to, "shared", '[');
    for (size_t i = 0; i < places->shared.count && i < MOST_LINES; i++) {
        json_open(to, NULL, '{');
        excerpt_json(to, "host", places->shared.items[i].host);
        excerpt_ranges(to, "ranks", "rank", &places->shared.items[i].ranks);
        excerpt_ranges(to, "cores", "core", &places->shared.items[i].cores);
        json_close(to, '}');
    }
    json_close(to, ']');
    json_close(to, '}');
}

void overview_json(json *to, run_input *in) {
    summary *all = memory_zeroed(1, sizeof *all);
    summary_read(all, in, NULL);
    write_run(to, all, in);
    write_placement(to, all);
    summary_free(all);
    free(all);
}
