#include "lib/command.h"
#include "container/format.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/units.h"
#include "pass/destination.h"
#include "simulate/flatten/trace_files.h"
#include <stdlib.h>

static int print_summary(const plan *flat, const char *meta_path, int status) {
    output out = output_standard();
    uint64_t delayed = flat->losses.delayed_sends;
    escape_plain(&out, meta_path);
    output_printf(&out, ": %s rank%s, %s message%s, %s bytes\n", units_count(flat->size).text,
                  units_plural(flat->size), units_count(flat->messages).text, units_plural(flat->messages),
                  units_count(flat->bytes).text);
    if (delayed)
        output_printf(&out, "%s send%s that relied on buffering now complete%s later\n",
                      units_count(delayed).text, units_plural(delayed), delayed == 1 ? "s" : "");
    return output_finish(&out, status);
}

static int flatten(run_input *in, destination *out, plan_collectives collectives) {
    plan *flat = plan_make(in, (plan_options){.collectives = collectives, .out = out});
    char *meta_path = destination_final_path(out, META_SUFFIX);
    int status = destination_end_from(out, in, flat && trace_files_write(flat, in, out));
    if (flat && out->is_published)
        status = print_summary(flat, meta_path, status);
    if (flat)
        plan_free(flat);
    free(meta_path);
    return status;
}

static int flatten_main(const command *self, int argc, char **argv) {
    run_input in = {0};
    destination out = {0};
    const char *collectives = NULL;
    const command_option options[] = {
        DESTINATION_OPTIONS(out, "FILEROOT",
                            "write FILEROOT.meta and FILEROOT-RANK.bin; DIR/ means DIR/flat"),
        {"collectives", 0, "HOW", "expand (the default), keep those over the world whole, or drop",
         &collectives},
        SELECTION_RANK_OPTION(in.choice),
        SELECTION_TIME_OPTIONS(in.choice),
        RUN_INPUT_JOBS_OPTION(in),
        {0}};
    const char *source = command_parse_trace(self, options, argc, argv);
    plan_collectives how =
        (plan_collectives)command_choice(self, "collectives", PLAN_COLLECTIVES_CHOICES, collectives);
    destination_parse(&out, self);
    run_input_parse(&in, self);
    char *root = path_has_suffix(out.path, "/") ? memory_printf("%sflat", out.path) : NULL;
    out.path = root ? root : out.path;
    bool begun =
        destination_begin_from(&out, (destination_shape){.patterns = DESTINATION_RUN_FILES}, &in, source);
    free(root);
    return begun ? flatten(&in, &out, how) : STATUS_FAILURE;
}

const command flatten_command = {
    .name = "flatten",
    .summary = "rewrite a run as plain messages, for any simulator",
    .operands = "TRACE -o FILEROOT",
    .description =
        "Writes a classic trace with only Init, Finalize, Send, Recv, Isend, Irecv, Wait and Waitall, on\n"
        "MPI_COMM_WORLD and in bytes. Collectives and one-sided transfers become messages. The result\n"
        "keeps the computation between calls, and does not deadlock even if no send is buffered.\n",
    .examples = "  dumpi flatten traces -o flat/app\n"
                "  dumpi flatten --collectives drop --from 10 --to 12 traces -o flat/steady\n",
    .main = flatten_main,
};
