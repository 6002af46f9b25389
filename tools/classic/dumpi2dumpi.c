#include "classic/copy/filter.h"
#include "classic/usage.h"
#include "container/meta.h"
#include "lib/memory.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/destination.h"
#include "pass/loop.h"
#include "storage/names_store.h"
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

/* sst-dumpi's exit statuses. */
enum { CLASSIC_USAGE = 3, CLASSIC_NO_INPUT = 4, CLASSIC_NO_TRACES = 9, CLASSIC_NO_META = 10 };

enum { CODE_SKIP_STATUSES = CODE_OWN };

static const usage tool = {
    "dumpi2dumpi",
    "Usage: dumpi2dumpi [OPTIONS] -i FILE -o FILE\n"
    "       dumpi2dumpi [OPTIONS] -I RUN.meta -o PREFIX\n\n"
    "Copies one rank's trace, or a whole run, through a filter. Options apply from left to right.\n\n"
    "Options, each to keep and to drop:\n"
    "  -f, --output-mpi            -F, --skip-mpi                all MPI calls\n"
    "  -m, --with-mpi NAME         -M, --without-mpi NAME        one MPI call\n"
    "  -u, --with-user-functions   -U, --without-user-functions  functions and annotations\n"
    "  -w, --output-wall-time      -W, --skip-wall-time          wall times\n"
    "  -c, --output-cpu-time       -C, --skip-cpu-time           CPU times\n"
    "  -p, --output-perfctrs       -P, --skip-perfctrs           counters, which are dropped by default\n"
    "                                  --skip-statuses           statuses\n"
    "Other options:\n"
    "  -i, --infile FILE     one rank's .bin file\n"
    "  -I, --metafile FILE   a run; the copy is PREFIX.meta and PREFIX-RANK.bin\n"
    "  -o, --outfile NAME    the copy, which replaces any other of that name\n"
    "      --jobs N          use N threads; the default is one for each core\n"
    "  -v, --verbose         name each file on stderr\n"
    "  -h, --help            show this help\n\n"
    "Examples:\n"
    "  dumpi2dumpi -M MPI_Iprobe -I dumpi-2026.01.31.14.05.09.meta -o quiet\n",
    STATUS_SUCCESS, CLASSIC_USAGE};

static const struct option names[] = {{"output-mpi", no_argument, NULL, 'f'},
                                      {"skip-mpi", no_argument, NULL, 'F'},
                                      {"with-mpi", required_argument, NULL, 'm'},
                                      {"without-mpi", required_argument, NULL, 'M'},
                                      {"with-user-functions", no_argument, NULL, 'u'},
                                      {"without-user-functions", no_argument, NULL, 'U'},
                                      {"output-wall-time", no_argument, NULL, 'w'},
                                      {"skip-wall-time", no_argument, NULL, 'W'},
                                      {"output-cpu-time", no_argument, NULL, 'c'},
                                      {"skip-cpu-time", no_argument, NULL, 'C'},
                                      {"output-perfctrs", no_argument, NULL, 'p'},
                                      {"skip-perfctrs", no_argument, NULL, 'P'},
                                      {"skip-statuses", no_argument, NULL, CODE_SKIP_STATUSES},
                                      {"infile", required_argument, NULL, 'i'},
                                      {"metafile", required_argument, NULL, 'I'},
                                      {"outfile", required_argument, NULL, 'o'},
                                      {"verbose", no_argument, NULL, 'v'},
                                      USAGE_JOBS_OPTION,
                                      USAGE_OPTIONS,
                                      {0}};

typedef struct request {
    filter rules;
    const char *original, *path;
    bool whole_run, verbose;
} request;

static _Noreturn void refuse(int status, const char *problem, const char *subject) {
    message_say("%s%s; see 'dumpi2dumpi --help'", problem, subject);
    exit(status);
}

static void choose_all(filter *rules, bool user_functions, bool dropped) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature &&
            user_functions == (signature->role == DUMPI_ROLE_ENTER || signature->role == DUMPI_ROLE_EXIT))
            rules->dropped[label] = dropped;
    }
}

static void choose_one(filter *rules, const char *name, bool dropped) {
    const dumpi_signature *signature = dumpi_signature_named(name);
    if (!signature)
        refuse(CLASSIC_USAGE, "there is no MPI function ", name);
    rules->dropped[signature->label] = dropped;
}

static void choose_part(filter *rules, unsigned part, bool dropped) {
    rules->dropped_parts = (uint8_t)(dropped ? rules->dropped_parts | part : rules->dropped_parts & ~part);
}

static void take_option(request *wanted, int code) {
    filter *rules = &wanted->rules;
    if (code == 'f' || code == 'F' || code == 'u' || code == 'U')
        choose_all(rules, code == 'u' || code == 'U', code == 'F' || code == 'U');
    else if (code == 'm' || code == 'M')
        choose_one(rules, optarg, code == 'M');
    else if (code == 'w' || code == 'W')
        choose_part(rules, DUMPI_HAS_WALL_TIME, code == 'W');
    else if (code == 'c' || code == 'C')
        choose_part(rules, DUMPI_HAS_CPU_TIME, code == 'C');
    else if (code == 'p' || code == 'P')
        choose_part(rules, DUMPI_HAS_COUNTERS, code == 'P');
    else if (code == CODE_SKIP_STATUSES)
        choose_part(rules, DUMPI_HAS_STATUSES, true);
    else if (code == 'v')
        wanted->verbose = true;
    else if (code == 'o')
        wanted->path = optarg;
    else if (wanted->original)
        refuse(CLASSIC_USAGE, "name only one input", "");
    if (code == 'i' || code == 'I') {
        wanted->original = optarg;
        wanted->whole_run = code == 'I';
    }
}

static void parse_request(request *wanted, int argc, char **argv) {
    *wanted = (request){.rules = {.dropped_parts = DUMPI_HAS_COUNTERS}};
    for (int code; (code = getopt_long(argc, argv, "fFm:M:uUwWcCpPi:I:o:vh", names, NULL)) != -1;)
        if (!usage_handle(&tool, code))
            take_option(wanted, code);
    if (!wanted->path)
        refuse(CLASSIC_USAGE, "name the output with -o", "");
    if (!wanted->original)
        refuse(CLASSIC_NO_INPUT, "name the input with -i or -I", "");
    if (optind < argc)
        message_say("'%s' is ignored; name the input with -i or -I", argv[optind]);
}

typedef struct copying {
    const request *wanted;
    const dumpi_run *run; /* NULL for one file */
    destination dest;
} copying;

static void copy_file(void *context, loop_piece *piece) {
    const copying *job = context;
    const dumpi_run_file *file = job->run ? dumpi_run_file_at(job->run, piece->index) : NULL;
    const char *original = file ? file->path : job->wanted->original;
    char *rest = file ? memory_printf("-%04u" TRACE_SUFFIX, file->rank) : memory_copy_text(""),
         *path = destination_path(&job->dest, rest), *shown_path = destination_final_path(&job->dest, rest);
    if (job->wanted->verbose)
        words_take(&piece->notes, memory_printf("copying %s to %s", original, shown_path));
    filter_copy(&job->wanted->rules, original, path, shown_path, piece);
    free(rest);
    free(path);
    free(shown_path);
}

static bool copy_files(copying *job, size_t count) {
    static const loop copying_files = {.work = copy_file};
    progress_begin("copying", false);
    bool whole = loop_run((loop_plan){&copying_files, .count = count, .context = job});
    progress_end();
    return whole;
}

static int copy_ranks(const request *wanted, const dumpi_run *run) {
    copying job = {wanted, run, {wanted->path, .force = ""}};
    if (!destination_begin(&job.dest, (destination_shape){.patterns = DESTINATION_RUN_FILES},
                           sources_of_run(run)))
        return STATUS_FAILURE;
    const dumpi_run_info *about = dumpi_run_describe(run);
    prologue head = {.run_id = about->run_id,
                     .size = about->size,
                     .start_time = about->start_time,
                     .host = about->host,
                     .user = about->user};
    bool whole =
        destination_write_meta(&job.dest, &head, &job.dest.error) && copy_files(&job, about->file_count);
    names_store_carry(run, &job.dest);
    return destination_end(&job.dest, whole ? STATUS_SUCCESS : STATUS_FAILURE);
}

static int copy_run(const request *wanted) {
    dumpi_run *run;
    dumpi_error err;
    int status = CLASSIC_NO_TRACES;
    if (dumpi_run_open(wanted->original, &run, &err) == DUMPI_OK &&
        dumpi_run_complete(run, &err) == DUMPI_OK) {
        status = copy_ranks(wanted, run);
    } else {
        message_say("%s", err.message);
        if (!run && access(wanted->original, R_OK) != 0)
            status = CLASSIC_NO_META;
    }
    dumpi_run_close(run);
    return status;
}

static int copy_rank(const request *wanted) {
    copying job = {wanted, .dest = {wanted->path, .force = ""}};
    sources inputs = {0};
    dumpi_run *run;
    if (dumpi_run_open(wanted->original, &run, NULL) == DUMPI_OK) /* else the copying reports it */
        inputs = sources_of_run(run);
    dumpi_run_close(run);
    if (!destination_begin(&job.dest, (destination_shape){.patterns = DESTINATION_ONE_FILE}, inputs))
        return STATUS_FAILURE;
    int failure = access(wanted->original, F_OK) == 0 ? STATUS_FAILURE : CLASSIC_NO_TRACES;
    int status = destination_end(&job.dest, copy_files(&job, 1) ? STATUS_SUCCESS : failure);
    if (status == STATUS_SUCCESS)
        names_store_carry_to_file(wanted->original, wanted->path);
    return status;
}

int main(int argc, char **argv) {
    usage_begin(&tool);
    request wanted;
    parse_request(&wanted, argc, argv);
    return wanted.whole_run ? copy_run(&wanted) : copy_rank(&wanted);
}
