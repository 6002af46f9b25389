#include "analysis/code/rank_samples.h"

#include "analysis/code/stretches.h"
#include "lib/path.h"
#include <dumpi/samples.h>

typedef struct address_sum {
    uint64_t address, count;
    uint32_t path;
    bool is_worker;
    int64_t ns;
} address_sum;

typedef struct summing {
    rank_samples *result;
    symbols *known;
    const dumpi_trace *trace;
    time_window window;
    table sums;                /* address_sum */
    table callers;             /* the labels of the functions on call paths */
    table functions, pairings; /* positions from 1 in the result */
} summing;

static void add_sample(void *context, const dumpi_sample *sample) {
    summing *work = context;
    bool is_open = work->window.from_ns == INT64_MIN && work->window.to_ns == INT64_MAX,
         is_summed = sample->flags & DUMPI_SAMPLE_SUMMED, is_worker = sample->flags & DUMPI_SAMPLE_WORKER;
    work->result->lacks_times |= is_summed;
    if (!is_open && (is_summed || sample->at_ns < work->window.from_ns || sample->at_ns > work->window.to_ns))
        return;
    address_sum *sum = table_at(&work->sums, TABLE_KEY((int64_t)sample->address, sample->path, is_worker));
    *sum = (address_sum){sample->address, sum->count + sample->count, sample->path, is_worker,
                         time_plus(sum->ns, sample->time_ns)};
}

/* ---- Inlined functions ---- */

static bool calls_mpi(summing *work, const code_place *function) {
    const dumpi_frame *frame;
    if (!work->callers.count) {
        (void)table_at(&work->callers, table_key_of_text("main"));
        for (uint32_t number = 1; (frame = dumpi_trace_frame(work->trace, number)); number++) {
            code_place innermost = symbols_of_frame(work->known, work->trace, frame);
            for (const code_place *place = &innermost; place; place = place->outer)
                (void)table_at(&work->callers, table_key_of_text(place->label));
        }
    }
    return table_find(&work->callers, table_key_of_text(function->label)) != NULL;
}

static bool is_from_system_header(const code_place *place) {
    return place->file &&
           (strstr(place->file, "/include/c++/") || strstr(place->file, "/lib/gcc/") ||
            strstr(place->file, "/lib/clang/") || strstr(place->file, "/usr/include/") == place->file);
}

/* The function that the compiler has kept, as other profilers name it. But one that calls MPI drives the
 * work, and `main` may have all of it inlined, so there the inlined function says more. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as functions are inlined
static const code_place *function_of(summing *work, const code_place *place) {
    if (!place->outer)
        return place;
    const code_place *outer = function_of(work, place->outer);
    return outer == place->outer && !is_from_system_header(place) && calls_mpi(work, outer) ? place : outer;
}

/* ---- Sums ---- */

static void add_sum(summing *work, const address_sum *sum) {
    rank_samples *result = work->result;
    code_place innermost = symbols_of_sample(work->known, work->trace, sum->address);
    const code_place *place = function_of(work, &innermost);
    uint32_t *position = table_at(&work->functions, table_key_of_text(place->label));
    if (!*position) {
        *ARRAY_ADD(result->functions) = (sampled_function){*place, .busiest_ns = -1};
        *position = (uint32_t)result->functions.count;
    }
    uint32_t index = *position - 1;
    sampled_function *function = &result->functions.items[index];
    if (sum->ns > function->busiest_ns) {
        function->place = *place;
        function->busiest_ns = sum->ns;
    }
    function->count += sum->count;
    add_to(&function->ns, sum->ns);
    add_to(&result->ns, sum->ns);
    if (sum->is_worker) {
        add_to(&function->worker_ns, sum->ns);
        return;
    }
    position = table_at(&work->pairings, TABLE_KEY(sum->path, index));
    if (!*position) {
        *ARRAY_ADD(result->paths) =
            (sampled_path){sum->path, index, .key = path_key(work->trace, sum->path, 0)};
        *position = (uint32_t)result->paths.count;
    }
    add_to(&result->paths.items[*position - 1].ns, sum->ns);
}

dumpi_result rank_samples_read(rank_samples *result, symbols *known, dumpi_trace *trace, time_window window,
                               dumpi_error *err) {
    *result = (rank_samples){0};
    summing work = {result,
                    known,
                    trace,
                    window,
                    TABLE_OF(address_sum),
                    TABLE_OF(bool),
                    TABLE_OF(uint32_t),
                    TABLE_OF(uint32_t)};
    dumpi_result status = dumpi_trace_each_sample(trace, add_sample, &work, err);
    size_t position = 0;
    for (const address_sum *sum; (sum = table_next(&work.sums, &position));)
        add_sum(&work, sum);
    table_free(&work.sums);
    table_free(&work.callers);
    table_free(&work.functions);
    table_free(&work.pairings);
    return status;
}

void rank_samples_free(rank_samples *own) {
    free(own->functions.items);
    free(own->paths.items);
    *own = (rank_samples){0};
}

bool is_programs_own(const code_place *function) {
    static const char *const runtimes[] = {"libgomp.", "libgomp-", "libomp.", "libiomp5."};
    for (size_t i = 0; function->module && i < sizeof runtimes / sizeof *runtimes; i++)
        if (strncmp(path_base(function->module), runtimes[i], strlen(runtimes[i])) == 0)
            return false;
    return function->module != NULL;
}
