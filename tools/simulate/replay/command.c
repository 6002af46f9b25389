#include "lib/command.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/single_calls.h"
#include "pass/survey.h"
#include "simulate/replay/prediction.h"
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool choose_machine(replay_options *asked, uint32_t ranks, output *platform) {
    if (asked->setup.platform)
        return true;
    uint32_t per_node = asked->setup.ranks_per_node ? asked->setup.ranks_per_node : 1;
    /* A shape that the user gave takes as many ranks per node as it must, unless that was given too. */
    if (!cluster_fit(&asked->machine, (ranks - 1) / per_node + 1) && asked->setup.ranks_per_node)
        return !message_fail("the topology's %u nodes are too few for %u ranks, %u per node",
                             cluster_nodes(&asked->machine), ranks, per_node);
    cluster_print_platform(platform, &asked->machine);
    asked->setup.platform_text = output_string(platform);
    return true;
}

static bool choose_clock(replay_options *asked, const plan *flat) {
    bool has_cpu_times = true;
    for (const plan_rank *own = flat->ranks; own < flat->ranks + flat->size; own++)
        has_cpu_times &= !own->clocks || own->clocks & DUMPI_HAS_CPU_TIME;
    asked->cores = contention_of(&flat->ranks->cpu, flat->size, sizeof *flat->ranks);
    if (asked->chooses_clock)
        asked->setup.uses_cpu_time = asked->cores.is_descheduled && has_cpu_times;
    return has_cpu_times || !asked->setup.uses_cpu_time ||
           !message_fail("%s has no CPU times for --clock cpu", asked->source);
}

static int simulate(replay_options *asked, plan *flat) {
    output platform = output_in_memory();
    simulation_result result;
    bool finished = choose_clock(asked, flat) && choose_machine(asked, flat->size, &platform) &&
                    simulation_run(flat, &asked->setup, &result);
    output_free(&platform);
    progress_end();
    if (!finished)
        return STATUS_FAILURE;
    output out = output_standard();
    prediction_print(&out, asked, flat, &result);
    return output_finish(&out, STATUS_SUCCESS);
}

/* NULL unless all of the run could be read: a prediction from a part would only mislead. */
static plan *read_run(replay_options *asked) {
    run_input *in = &asked->in;
    if (!run_input_open(in, asked->source))
        return NULL;
    survey_files(in, true);
    if (!single_calls_demand_and_tell(in)) {
        run_input_close(in);
        return NULL;
    }
    if (in->about->single && in->about->size > 1)
        in->status = message_fail("%s is one rank of %u; name the run's .meta file or directory",
                                  asked->source, in->about->size);
    const char *temporary = getenv("TMPDIR");
    asked->plan.scratch = temporary && *temporary ? temporary : "/tmp";
    plan *flat = in->status == STATUS_SUCCESS ? plan_make(in, asked->plan) : NULL;
    if (flat && in->status != STATUS_SUCCESS) {
        plan_free(flat);
        flat = NULL;
    }
    if (run_input_close(in) != STATUS_SUCCESS)
        message_say("replay needs a whole run; 'dumpi flatten --salvage' makes one of what can be read");
    return flat;
}

static int replay_main(const command *self, int argc, char **argv) {
    static replay_options asked;
    replay_options_parse(&asked, self, argc, argv);
    if (asked.setup.platform && access(asked.setup.platform, R_OK) != 0)
        return message_fail("%s: %s", asked.setup.platform, strerror(errno));
    if (!simulation_is_available())
        return STATUS_FAILURE;
    plan *flat = read_run(&asked);
    progress_begin("replaying", false);
    if (!flat)
        return STATUS_FAILURE;
    int status = simulate(&asked, flat);
    plan_free(flat);
    return status;
}

const command replay_command = {
    .name = "replay",
    .summary = "predict the run time on another network, with SimGrid",
    .operands = "TRACE",
    .description =
        "Simulates the run's messages and computation on a built-in cluster or on a platform of\n"
        "SimGrid's, and prints the predicted time beside the recorded one. Exits 1 on a deadlock.\n",
    .examples = "  dumpi replay traces\n"
                "  dumpi replay --bandwidth 10Gbps --latency 20us --topology torus traces\n",
    .main = replay_main,
};
