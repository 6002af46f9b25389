/* SimGrid's time-independent traces, with a machine to run them on. */
#include "convert/converter.h"
#include "lib/path.h"
#include "simulate/flatten/calls.h"
#include "simulate/replay/cluster.h"
#include <stdlib.h>

#define RANK_FILE "rank-%04u.txt"
#define LIST_FILE "list.txt"
#define HOSTS_FILE "hosts.txt"
#define PLATFORM_FILE "platform.xml"

static const char *collectives_text, *compute;
static plan_collectives collectives;

typedef struct rank_file {
    output out;
    uint32_t rank, size;
    int clock;
    bool has_flops;
} rank_file;

static void begin_action(rank_file *file, const char *name) {
    output_unsigned(&file->out, file->rank);
    output_char(&file->out, ' ');
    output_text(&file->out, name);
}

static void add_number(rank_file *file, int64_t number) {
    output_char(&file->out, ' ');
    output_signed(&file->out, number);
}

/* The built-in hosts do a flop in a nanosecond. */
static void write_gap(rank_file *file, int64_t ns) {
    begin_action(file, file->has_flops ? "compute " : "sleep ");
    (file->has_flops ? output_signed : output_seconds)(&file->out, ns);
    output_char(&file->out, '\n');
}

/* SimGrid knows a request by its ranks and tag, and takes the oldest. A newer one of those being paired
 * implies that the older are, so no wait can block for ever. */
static void write_waits(rank_file *file, const flat_call *call) {
    for (const flat_message *message = call->messages; message < call->messages + call->message_count;
         message++) {
        begin_action(file, "wait");
        add_number(file, message->outward ? (int32_t)file->rank : message->peer);
        add_number(file, message->outward ? message->peer : (int32_t)file->rank);
        add_number(file, message->tag);
        output_char(&file->out, '\n');
    }
}

static void add_vector(rank_file *file, const int64_t *sizes, bool with_total) {
    uint64_t total = 0;
    for (uint32_t rank = 0; rank < file->size; rank++)
        total += (uint64_t)sizes[rank];
    if (with_total)
        add_number(file, (int64_t)total);
    for (uint32_t rank = 0; rank < file->size; rank++)
        add_number(file, sizes[rank]);
}

/* After an action's name stand its arguments: the Block size, the Root, 0 flops, and the Outward and Inward
 * vectors, which in lower case have their total before them. */
static const char *const collective_actions[][2] = {
    [DUMPI_PATTERN_BARRIER] = {"barrier:"},
    [DUMPI_PATTERN_BROADCAST] = {"bcast:BR"},
    [DUMPI_PATTERN_GATHER] = {"gather:BBR", "gatherv:BIR"},
    [DUMPI_PATTERN_SCATTER] = {"scatter:BBR", "scatterv:OBR"},
    [DUMPI_PATTERN_ALLGATHER] = {"allgather:BB", "allgatherv:BI"},
    [DUMPI_PATTERN_ALLTOALL] = {"alltoall:BB", "alltoallv:oi"},
    [DUMPI_PATTERN_REDUCE] = {"reduce:B0R"},
    [DUMPI_PATTERN_ALLREDUCE] = {"allreduce:B0"},
    [DUMPI_PATTERN_REDUCE_SCATTER] = {[1] = "reducescatter:O0"},
    [DUMPI_PATTERN_SCAN] = {"scan:B0"},
    [DUMPI_PATTERN_EXSCAN] = {"exscan:B0"}};

static void write_collective(rank_file *file, const flat_call *call) {
    const char *action = collective_actions[call->pattern][call->outward != NULL],
               *colon = strchr(action, ':');
    begin_action(file, "");
    output_bytes(&file->out, action, (size_t)(colon - action));
    for (const char *code = colon + 1; *code; code++) {
        if (strchr("BR0", *code))
            add_number(file, *code == 'B' ? call->bytes : *code == 'R' ? call->root : 0);
        else if (call->outward)
            add_vector(file, strchr("Oo", *code) ? call->outward : call->inward, strchr("oi", *code));
    }
}

static void write_action(void *context, const flat_call *call) {
    static const char *const names[] = {
        [FLAT_INIT] = "init", [FLAT_FINALIZE] = "finalize", [FLAT_SEND] = "send",
        [FLAT_RECV] = "recv", [FLAT_ISEND] = "isend",       [FLAT_IRECV] = "irecv"};
    rank_file *file = context;
    if (call->spans[file->clock].gap)
        write_gap(file, call->spans[file->clock].gap);
    if (call->kind == FLAT_WAIT) {
        write_waits(file, call);
        return;
    }
    if (call->kind == FLAT_COLLECTIVE)
        write_collective(file, call);
    else
        begin_action(file, names[call->kind]);
    if (call->message_count) {
        add_number(file, call->messages->peer);
        add_number(file, call->messages->tag);
        add_number(file, call->messages->bytes);
    }
    output_char(&file->out, '\n');
}

static void write_rank(plan *flat, const destination *out, loop_piece *piece) {
    uint32_t rank = (uint32_t)piece->index;
    rank_file file = {
        .rank = rank, flat->size, plan_rank_clock(&flat->ranks[rank]), flat->options.counts_flops};
    char *name = memory_printf(RANK_FILE, rank);
    if (destination_create(out, name, &file.out, &piece->error)) {
        calls_emit(flat, rank, write_action, &file, piece);
        destination_close(&file.out, &piece->error);
    }
    free(name);
}

/* SimGrid looks for the files from its working directory, so the paths are absolute. */
static void print_list(output *out, const char *directory, uint32_t size) {
    for (uint32_t rank = 0; rank < size; rank++)
        output_printf(out, "%s" RANK_FILE "\n", directory, rank);
}

static void print_hosts(output *out, const char *directory, uint32_t size) {
    (void)directory;
    for (uint32_t rank = 0; rank < size; rank++)
        output_printf(out, CLUSTER_NODE_PREFIX "%u\n", rank);
}

static void print_platform(output *out, const char *directory, uint32_t size) {
    (void)directory;
    cluster machine = CLUSTER_DEFAULT;
    cluster_fit(&machine, size);
    cluster_print_platform(out, &machine);
}

static bool write_companions(conversion *job, uint32_t size) {
    static const struct {
        const char *name;
        void (*print)(output *out, const char *directory, uint32_t size);
    } files[] = {{LIST_FILE, print_list}, {HOSTS_FILE, print_hosts}, {PLATFORM_FILE, print_platform}};
    char *given = destination_final_path(job->out, ""), *directory = path_absolute(given);
    bool written = true;
    for (size_t i = 0; written && i < COUNT_OF(files); i++) {
        output out;
        written = destination_create(job->out, files[i].name, &out, &job->out->error);
        if (written) {
            files[i].print(&out, directory, size);
            written = destination_close(&out, &job->out->error);
        }
    }
    job->advice = memory_printf("to replay it: smpirun -np %u -platform %s" PLATFORM_FILE
                                " -hostfile %s" HOSTS_FILE " -replay %s" LIST_FILE,
                                size, given, given, given);
    free(given);
    free(directory);
    return written;
}

static bool write_simgrid(conversion *job) {
    plan *flat = plan_make(job->in, (plan_options){.collectives = collectives,
                                                   .unique_self_tags = true,
                                                   .counts_flops = compute != NULL,
                                                   .out = job->out});
    if (!flat)
        return false;
    static const plan_writer actions = {write_rank};
    bool written = plan_write(flat, job->in, &actions) && write_companions(job, flat->size);
    plan_free(flat);
    return written;
}

static void parse_options(const command *self) {
    collectives = collectives_text ? (plan_collectives)command_choice(
                                         self, "collectives", PLAN_COLLECTIVES_CHOICES, collectives_text)
                                   : COLLECTIVES_KEEP;
}

static const command_option options[] = {
    {"collectives", 0, "HOW", "simgrid: keep those over the world (the default), expand or drop",
     &collectives_text},
    {"compute", 0, NULL, "simgrid: give computation as flops, one per nanosecond, not as sleep", &compute},
    {0}};

const converter simgrid_converter = {
    .name = "simgrid",
    .summary = "a directory of time-independent traces, for smpirun -replay",
    .shape = {.is_directory = true,
              .patterns =
                  (const char *const[]){"rank-+([0-9]).txt", LIST_FILE, HOSTS_FILE, PLATFORM_FILE, NULL}},
    .options = options,
    .parse = parse_options,
    .write = write_simgrid,
};
