#include "simulate/replay/prediction.h"

#include "lib/units.h"

static const struct {
    const char *key, *label;
} kinds[DELIVERY_KINDS] = {
    {"point_to_point", "point to point"}, {"collective", "collective"}, {"one_sided", "one-sided"}};

/* The longest that a rank took from MPI_Init to MPI_Finalize; negative if the trace has no wall times. */
static int64_t recorded_time(const plan *flat) {
    int64_t longest = -1;
    for (const plan_rank *own = flat->ranks; own < flat->ranks + flat->size; own++)
        if (own->clocks & DUMPI_HAS_WALL_TIME && own->end_ns - own->begin_ns > longest)
            longest = own->end_ns - own->begin_ns;
    return longest;
}

static deliveries all_delivered(const simulation_result *result) {
    deliveries sum = {0};
    for (int kind = 0; kind < DELIVERY_KINDS; kind++) {
        sum.messages += result->delivered[kind].messages;
        sum.bytes += result->delivered[kind].bytes;
    }
    return sum;
}

static caveats caveats_of(const replay_options *asked, const plan *flat, const simulation_result *result) {
    caveats list = {0};
    if (lacks_cores(&asked->cores))
        contention_add_caveat(&list, &asked->cores,
                              !asked->cores.is_descheduled
                                  ? "computation takes longer than it would with a core for each"
                              : asked->setup.uses_cpu_time
                                  ? "computation takes its CPU time, as it would with a core for each rank"
                                  : "computation includes waiting for a core; --clock cpu leaves that out");
    int64_t doubtful_ns = 0, paused_ns = 0;
    for (const plan_rank *own = flat->ranks; own < flat->ranks + flat->size; own++) {
        doubtful_ns = greater(doubtful_ns, own->doubtful_ns);
        paused_ns = greater(paused_ns, own->paused_ns);
    }
    if (paused_ns)
        caveats_add(&list, "filtered", "recording was off for up to %s, which is replayed as a fixed delay",
                    units_duration(paused_ns).text);
    if (doubtful_ns > result->predicted_ns / 100)
        caveats_add(&list, "polling",
                    "up to %s of a rank's computation lies between failed polls and may be idle, so the "
                    "prediction may be too long by that much",
                    units_duration(doubtful_ns).text);
    return list;
}

static void json_deliveries(json *to, deliveries count) {
    json_unsigned(to, "messages", count.messages);
    json_unsigned(to, "bytes", count.bytes);
}

static void json_machine(json *to, const replay_options *asked, const simulation_result *result) {
    json_unsigned(to, "nodes", result->nodes);
    json_unsigned(to, "ranks_per_node", result->ranks_per_node);
    json_text(to, "platform", asked->setup.platform);
    if (asked->setup.platform)
        return;
    json_value(to, "topology");
    output_char(to->out, '"');
    cluster_print_topology(to->out, &asked->machine);
    output_char(to->out, '"');
    json_value(to, "bytes_per_second");
    output_printf(to->out, "%.0f", asked->machine.bandwidth);
    json_value(to, "latency_ns");
    output_printf(to->out, "%.0f", asked->machine.latency * NS_PER_SECOND);
}

static void print_json(output *out, const replay_options *asked, const plan *flat,
                       const simulation_result *result, const caveats *notes) {
    json to = {.out = out};
    json_open(&to, NULL, '{');
    json_unsigned(&to, "ranks", flat->size);
    json_signed(&to, "predicted_ns", result->predicted_ns);
    if (recorded_time(flat) >= 0)
        json_signed(&to, "recorded_ns", recorded_time(flat));
    json_signed(&to, "computation_ns", result->computation_ns);
    json_text(&to, "clock", asked->setup.uses_cpu_time || recorded_time(flat) < 0 ? "cpu" : "wall");
    json_deliveries(&to, all_delivered(result));
    json_unsigned(&to, "messages_sent", result->sent.messages);
    json_unsigned(&to, "bytes_sent", result->sent.bytes);
    json_unsigned(&to, "unmatched", flat->losses.unmatched_sends + flat->losses.unmatched_receives);
    for (int kind = 0; kind < DELIVERY_KINDS; kind++) {
        json_open(&to, kinds[kind].key, '{');
        json_deliveries(&to, result->delivered[kind]);
        json_close(&to, '}');
    }
    json_machine(&to, asked, result);
    caveats_print(&to, SHEET_JSON, notes);
    json_close(&to, '}');
    output_char(out, '\n');
}

static void print_machine(output *out, const replay_options *asked, const plan *flat,
                          const simulation_result *result) {
    output_printf(out, "%-18s%s rank%s, %u per node, on ", "machine", units_count(flat->size).text,
                  units_plural(flat->size), result->ranks_per_node);
    if (asked->setup.platform) {
        escape_plain(out, asked->setup.platform);
    } else {
        cluster_print_topology(out, &asked->machine);
        output_printf(out, " with %g GB/s and %g us", asked->machine.bandwidth / 1e9,
                      asked->machine.latency * 1e6);
    }
    output_char(out, '\n');
}

static void print_time(output *out, const char *label, int64_t ns) {
    output_printf(out, "%-18s", label);
    output_seconds(out, ns);
    output_text(out, " s");
}

static void print_deliveries(output *out, const char *indent, const char *label, deliveries count) {
    output_printf(out, "%s%-*s%s message%s, %s bytes\n", indent, 18 - (int)strlen(indent), label,
                  units_count(count.messages).text, units_plural(count.messages),
                  units_count(count.bytes).text);
}

static void print_text(output *out, const replay_options *asked, const plan *flat,
                       const simulation_result *result, const caveats *notes) {
    int64_t recorded = recorded_time(flat);
    print_machine(out, asked, flat, result);
    print_time(out, "predicted time", result->predicted_ns);
    if (recorded > 0)
        output_printf(out, ", %.1f%% of the recorded", 100 * (double)result->predicted_ns / (double)recorded);
    output_char(out, '\n');
    if (recorded >= 0)
        print_time(out, "recorded time", recorded);
    else
        output_printf(out, "%-18sunknown: the trace has no wall times", "recorded time");
    output_char(out, '\n');
    print_time(out, "computation", result->computation_ns);
    output_text(out,
                asked->setup.uses_cpu_time ? " of CPU time on the busiest rank\n" : " on the busiest rank\n");
    print_deliveries(out, "", "delivered", all_delivered(result));
    for (int kind = 0; kind < DELIVERY_KINDS; kind++)
        if (result->delivered[kind].messages)
            print_deliveries(out, "  ", kinds[kind].label, result->delivered[kind]);
    caveats_print(&(json){.out = out}, SHEET_TEXT, notes);
}

void prediction_print(output *out, const replay_options *asked, const plan *flat,
                      const simulation_result *result) {
    caveats notes = caveats_of(asked, flat, result);
    (asked->wants_json ? print_json : print_text)(out, asked, flat, result, &notes);
    caveats_free(&notes);
}
