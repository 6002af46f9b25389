#include "simulate/replay/options.h"

#include <stdlib.h>

enum { DEFAULT_EAGER_BYTES = 65535 };

typedef struct unit {
    const char *name;
    double factor;
} unit;

/* A kind of quantity. Lists of units end in {0}. */
typedef struct measure {
    const char *examples;
    const unit *prefixes, *units;
    double least, most;
} measure;

static const unit no_prefix[] = {{"", 1}, {0}};
static const unit small_prefixes[] = {{"", 1},     {"m", 1e-3},  {"u", 1e-6}, {"µ", 1e-6},
                                      {"n", 1e-9}, {"p", 1e-12}, {0}};
static const unit large_prefixes[] = {
    {"", 1},        {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9}, {"T", 1e12},
    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {0}};
static const unit rate_units[] = {{"", 1},        {"B/s", 1},       {"Bps", 1}, {"b/s", 0.125},
                                  {"bps", 0.125}, {"bit/s", 0.125}, {0}};

static const measure rate = {"a rate such as 100Gbps or 12.5GB/s", large_prefixes, rate_units, 1, 1e18};
static const measure delay = {"a time such as 1.5us", small_prefixes, (const unit[]){{"", 1}, {"s", 1}, {0}},
                              0, 1e6};
static const measure size = {"a size such as 4096 or 64KiB", large_prefixes,
                             (const unit[]){{"", 1}, {"B", 1}, {0}}, 0, 1e18};
static const measure count = {"a positive whole number", no_prefix, no_prefix, 1, CLUSTER_MOST_NODES};

/* 0 if `text` is no prefix and unit of the measure. */
static double factor_of(const measure *kind, const char *text) {
    for (const unit *prefix = kind->prefixes; prefix->name; prefix++)
        for (const unit *base = kind->units; base->name; base++)
            if (strncmp(text, prefix->name, strlen(prefix->name)) == 0 &&
                strcmp(text + strlen(prefix->name), base->name) == 0)
                return prefix->factor * base->factor;
    return 0;
}

static double parse_quantity(const command *self, const char *option, const char *text, const measure *kind,
                             double otherwise) {
    if (!text)
        return otherwise;
    char *rest;
    double value = strtod(text, &rest), factor = factor_of(kind, rest + (*rest == ' '));
    value *= factor;
    bool is_sound = rest != text && factor > 0 && value >= kind->least && value <= kind->most;
    if (!is_sound || (kind == &count && value != (double)(uint32_t)value))
        command_misused(self, "--%s takes %s, not '%s'", option, kind->examples, text);
    return value;
}

static void parse_settings(const command *self, const char *text, words *settings) {
    for (const char *next = text; next && *(next += strspn(next, " "));) {
        size_t length = strcspn(next, " ");
        if (!memchr(next, ':', length))
            command_misused(self, "--cfg takes KEY:VALUE settings with spaces between them, not '%s'", text);
        words_take(settings, memory_printf("%.*s", (int)length, next));
        next += length;
    }
}

void replay_options_parse(replay_options *asked, const command *self, int argc, char **argv) {
    const char *bandwidth = NULL, *latency = NULL, *form = NULL, *per_node = NULL, *eager = NULL;
    const char *collectives = NULL, *settings = NULL, *format = NULL, *clock = NULL;
    const command_option options[] = {
        {"bandwidth", 0, "RATE", "of each link, as in 25GB/s; the default is 100Gbps", &bandwidth},
        {"latency", 0, "TIME", "between nearest nodes; the default is 1us", &latency},
        {"topology", 0, "NAME", "flat (the default), fat-tree, torus or dragonfly; or as in torus:8x8x4",
         &form},
        {"platform", 0, "FILE", "one of SimGrid's platform files, in place of those three",
         &asked->setup.platform},
        {"ranks-per-node", 0, "N", "the default is 1, or as few as the platform allows", &per_node},
        {"eager-limit", 0, "SIZE", "larger sends wait for their receive; the default is 65535", &eager},
        {"collectives", 0, "HOW", "expand (the default) or drop", &collectives},
        {"clock", 0, "NAME",
         "computation takes its wall or cpu time; by default cpu only if the ranks lacked cores", &clock},
        {"cfg", 0, "SETTINGS", "for SimGrid, as in 'network/model:SMPI network/crosstraffic:1'", &settings},
        SELECTION_TIME_OPTIONS(asked->in.choice),
        {"format", 0, "FORMAT", "text (the default) or json", &format},
        RUN_INPUT_JOBS_OPTION(asked->in),
        {0}};
    asked->source = command_parse_trace(self, options, argc, argv);
    if (asked->setup.platform && (bandwidth || latency || form))
        command_misused(
            self, "--platform describes the whole machine; leave out --bandwidth, --latency and --topology");
    asked->machine = CLUSTER_DEFAULT;
    asked->machine.bandwidth = parse_quantity(self, "bandwidth", bandwidth, &rate, asked->machine.bandwidth);
    asked->machine.latency = parse_quantity(self, "latency", latency, &delay, asked->machine.latency);
    const char *fault = form ? cluster_parse_topology(&asked->machine, form) : NULL;
    if (fault)
        command_misused(self, "--topology %s: %s", form, fault);
    asked->setup.ranks_per_node = (uint32_t)parse_quantity(self, "ranks-per-node", per_node, &count, 0);
    asked->plan = (plan_options){
        .collectives = command_choice(self, "collectives", "expand|drop", collectives) ? COLLECTIVES_DROP
                                                                                       : COLLECTIVES_EXPAND,
        .is_for_replay = true,
        .eager_bytes = (int64_t)parse_quantity(self, "eager-limit", eager, &size, DEFAULT_EAGER_BYTES)};
    asked->chooses_clock = !clock;
    asked->setup.uses_cpu_time = command_choice(self, "clock", "wall|cpu", clock);
    asked->wants_json = command_choice(self, "format", "text|json", format);
    parse_settings(self, settings, &asked->setup.settings);
    run_input_parse(&asked->in, self);
}
