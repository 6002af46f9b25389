#include "analysis/compare/costs.h"

#include "analysis/code/naming.h"
#include "analysis/compare/rank_paths.h"
#include "analysis/stats/profile_sums.h"
#include "lib/path.h"
#include <dumpi/samples.h>

/* Bounds the entries of `by_rank` for each rank. */
enum { NOTICEABLE_PART = 256 };

typedef struct site_position {
    uint32_t path, site; /* from 1 */
} site_position;

typedef struct gathering {
    run_costs *run;
    const run_input *in;
    bool keeps_paths;
    table paths;         /* positions from 1, by node and function */
    table sites;         /* site_position, by node, function and code */
    ARRAY_OF(costs) own; /* of the rank at hand, by path */
    /* That rank's trace is opened again only if it has code to be named. */
    dumpi_trace *trace;
    symbols known;
} gathering;

/* ---- Sites ---- */

const char *address_in(const char *name) {
    const char *plus = strrchr(name, '+'), *start = plus ? plus + 1 : name;
    return strncmp(start, "0x", 2) == 0 && start[2] && !start[2 + strspn(start + 2, "0123456789abcdef")]
               ? start
               : NULL;
}

bool run_costs_is_unstable(const run_costs *run, const run_costs *other, const char *name) {
    const char *address = address_in(name);
    if (!address || address == name)
        return address;
    char *module = memory_printf("%.*s", (int)(address - name) - 1, name);
    table_key key = table_key_of_text(module);
    free(module);
    const uint64_t *own = table_find(&run->builds, key), *others = table_find(&other->builds, key);
    return !own || !others || !*own || *own != *others;
}

static void note_build(run_costs *run, const dumpi_code_address *code) {
    if (code)
        *(uint64_t *)table_at(&run->builds, table_key_of_text(path_base(code->file))) =
            *code->build_id ? table_hash(table_key_of_text(code->build_id)) | 1 : 0;
}

static void note_builds(run_costs *run, const dumpi_trace *trace) {
    const dumpi_frame *frame;
    for (uint32_t number = 1; (frame = dumpi_trace_frame(trace, number)); number++)
        note_build(run, dumpi_trace_code_address(trace, frame->site));
    const dumpi_sampled_code *sampled;
    for (size_t i = 0; (sampled = dumpi_trace_sampled_code_at(trace, i)); i++)
        note_build(run, &sampled->code);
}

static code_place place_of(gathering *work, uint32_t rank, const rank_path *one) {
    if (!one->site && !one->path)
        return (code_place){0};
    if (!work->trace) {
        if (dumpi_run_open_rank(work->in->run, rank, DUMPI_VIEW_TRUE, &work->trace, NULL) != DUMPI_OK)
            return (code_place){0};
        note_builds(work->run, work->trace);
    }
    call_point point = {one->site, one->path, one->signature->label + 1U};
    return stretch_name_of_call(&work->known, work->trace, point).before.place;
}

static int by_place(const void *left_item, const void *right_item) {
    const code_place *left = &((const site_costs *)left_item)->place,
                     *right = &((const site_costs *)right_item)->place;
    int order = strcmp(left->name ? left->name : "", right->name ? right->name : "");
    order = order ? order : COMPARE(left->line, right->line);
    return order || left->line ? order : COMPARE(left->offset, right->offset);
}

/* Callers' lines and copies that the compiler has made give one site several entries. */
static void merge_sites(path_costs *path) {
    ARRAY_SORT(path->sites, by_place);
    size_t kept = 1;
    for (size_t i = 1; i < path->sites.count; i++)
        if (by_place(&path->sites.items[kept - 1], &path->sites.items[i]))
            path->sites.items[kept++] = path->sites.items[i];
        else
            costs_add(&path->sites.items[kept - 1].sums, &path->sites.items[i].sums);
    path->sites.count = kept;
}

/* ---- Ranks ---- */

static site_position position_of(gathering *work, uint32_t rank, uint32_t node, const rank_path *one) {
    run_costs *run = work->run;
    site_position *site = table_at(&work->sites, TABLE_KEY(node, one->signature->label, (int64_t)one->code));
    if (site->path)
        return *site;
    uint32_t *position = table_at(&work->paths, TABLE_KEY(node, one->signature->label));
    if (!*position) {
        *ARRAY_ADD(run->paths) = (path_costs){.node = node, .signature = one->signature, .shortest_ns = -1};
        (void)ARRAY_ADD(work->own);
        *position = (uint32_t)run->paths.count;
    }
    path_costs *path = &run->paths.items[*position - 1];
    ARRAY_ADD(path->sites)->place = place_of(work, rank, one);
    return *site = (site_position){*position, (uint32_t)path->sites.count};
}

/* `position` counts from 0. */
static void end_path(gathering *work, const profile_rank *rank, uint32_t position) {
    path_costs *path = &work->run->paths.items[position];
    costs *own = &work->own.items[position];
    costs_add(&path->sums, own);
    costs_add(&work->run->sums, own);
    spread_add(&path->computing, rank->rank, own->computing_ns);
    spread_add(&path->mpi, rank->rank, own->mpi_ns);
    if (own->computing_ns > span_of(rank->setup_ns, rank->thread_ns) / NOTICEABLE_PART)
        *ARRAY_ADD(work->run->by_rank) = (rank_costs){position, rank->rank, own->computing_ns};
    *own = (costs){0};
}

static void free_paths(run_costs *run) {
    for (size_t i = 0; i < run->paths.count; i++)
        free(run->paths.items[i].sites.items);
    run->paths.count = run->by_rank.count = 0;
    run->sums = (costs){0};
}

static void forget(gathering *work) {
    table_free(&work->paths);
    table_free(&work->sites);
    work->own.count = 0;
}

static int by_number(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void gather_rank(void *context, const profile *part, bool is_first) {
    gathering *work = context;
    if (is_first) {
        free_paths(work->run);
        forget(work);
    }
    const profile_rank *rank = part->ranks.items;
    rank_paths *found = part->observed;
    rank_paths_charge_idling(found, rank->polling.all_ns);
    uint32_t *nodes = call_tree_merge(&work->run->tree, &part->tree),
             *positions = memory_zeroed(found->count, sizeof *positions);
    for (size_t i = 0; i < found->count; i++) {
        rank_path *one = &found->items[i];
        if (!work->keeps_paths)
            *one = (rank_path){one->signature, CALL_TREE_CUT, .sums = one->sums,
                               .shortest_ns = one->shortest_ns};
        site_position at = position_of(work, rank->rank, nodes[one->node], one);
        positions[i] = at.path - 1;
        path_costs *path = &work->run->paths.items[positions[i]];
        if ((uint64_t)one->shortest_ns < (uint64_t)path->shortest_ns)
            path->shortest_ns = one->shortest_ns;
        costs_add(&path->sites.items[at.site - 1].sums, &one->sums);
        costs_add(&work->own.items[positions[i]], &one->sums);
    }
    qsort(positions, found->count, sizeof *positions, by_number);
    for (size_t i = 0; i < found->count; i++)
        if (!i || positions[i] != positions[i - 1])
            end_path(work, rank, positions[i]);
    free(positions);
    free(nodes);
    dumpi_trace_close(work->trace);
    work->trace = NULL;
}

/* ---- The run ---- */

/* A rank that starts late or ends early is taken to wait in MPI_Finalize for the rest of the run. */
static void charge_ends(run_costs *run) {
    int64_t missed_ns = 0, longest_ns = 0;
    for (size_t i = 0; i < run_costs_ranks(run); i++) {
        const profile_rank *rank = &run->whole.ranks.items[i];
        int64_t own_ns = span_of(span_of(rank->begin_ns, rank->end_ns), run->run_ns);
        add_to(&missed_ns, own_ns);
        longest_ns = greater(longest_ns, own_ns);
    }
    for (size_t i = 0; i < run->paths.count; i++) {
        path_costs *path = &run->paths.items[i];
        if (!dumpi_is_world_finalize(path->signature))
            continue;
        path->sums.mpi_ns = missed_ns;
        path->mpi.max = longest_ns;
        add_to(&run->sums.mpi_ns, missed_ns);
        return;
    }
}

void run_costs_read(run_costs *run, run_input *in, const char *name, bool keeps_paths) {
    *run = (run_costs){.name = name, .builds = TABLE_OF(uint64_t)};
    gathering work = {run, in, keeps_paths, TABLE_OF(uint32_t), .sites = TABLE_OF(site_position)};
    symbols_set_run(in->run);
    profile_observe(&run->whole, in, 1U << PROFILE_PATHS | 1U << PROFILE_FUNCTIONS | PROFILE_WITH_EFFICIENCY,
                    &(profile_observer){&work, rank_paths_read, gather_rank});
    forget(&work);
    free(work.own.items);
    symbols_free(&work.known);
    run->run_ns = run->whole.period_ns;
    run->setup_ns = run->whole.setup_ns / greater(1, (int64_t)run_costs_ranks(run));
    run->is_unfinished = caveats_doubts_with_totals(in) & DUMPI_DOUBT_ENDED;
    for (size_t i = 0; i < run->paths.count; i++)
        merge_sites(&run->paths.items[i]);
    charge_ends(run);
}

void run_costs_free(run_costs *run) {
    free_paths(run);
    free(run->paths.items);
    free(run->by_rank.items);
    table_free(&run->builds);
    call_tree_free(&run->tree);
    profile_free(&run->whole);
}
