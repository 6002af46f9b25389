/* check_folds FILE [UNFOLDED]: checks that the folds in one rank's file keep their rules, and prints a line
 * of JSON about them. UNFOLDED has the same run, with the same times, recorded with `polls all`; each record
 * and each fold must then stand for just the calls that it has at that place. FILE may end sooner. */
#include <dumpi/reader.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SINGLE_POLLS = 100000, LONGEST_FOLD_NS = 10000000, SHORT_GAP_NS = 2000, ENDING_GAP_NS = 20000 };
enum { MOST_CLOCK_READS = 3, MOST_THREADS = 8, SEEN_SLOTS = 1 << 16 };

typedef struct thread {
    uint64_t calls, failed_polls;
    dumpi_call last; /* without what it points to */
    bool follows_failed_poll;
    dumpi_trace *unfolded;
    /* The ordinary records in its run of failed polls: a poll is among them if its slot has the run's number.
     */
    uint64_t run, seen_in[SEEN_SLOTS];
} thread;

static thread threads[MOST_THREADS];
static const dumpi_call *current;
static dumpi_trace *folded;

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "check_folds: %s", what);
    if (current)
        fprintf(stderr, ": %s of thread %u at %" PRId64 " ns, after %" PRIu64 " calls",
                current->signature->name, current->thread, current->start_ns,
                threads[current->thread % MOST_THREADS].calls);
    fputc('\n', stderr);
    exit(1);
}

static dumpi_trace *open_trace(const char *path) {
    dumpi_trace *trace;
    dumpi_error err = {0};
    require(dumpi_trace_open(path, DUMPI_VIEW_TRUE, &trace, &err) == DUMPI_OK, err.message);
    return trace;
}

/* NULL at the end. */
static const dumpi_call *next_call(dumpi_trace *trace) {
    const dumpi_call *call;
    dumpi_error err = {0};
    dumpi_result result = dumpi_trace_next(trace, &call, &err);
    require(result == DUMPI_OK || result == DUMPI_END, err.message);
    return result == DUMPI_OK ? call : NULL;
}

static const dumpi_call *next_unfolded(thread *own) {
    const dumpi_call *call;
    do
        require((call = next_call(own->unfolded)) != NULL, "the unfolded trace has fewer calls");
    while (call->thread != current->thread);
    require(!call->fold, "a fold in the unfolded trace");
    return call;
}

static uint64_t mix(uint64_t hash, int64_t number) {
    hash = (hash ^ (uint64_t)number) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* Only the place within a page is the same in every run. */
static uint64_t hash_path(const dumpi_trace *trace, uint32_t path) {
    uint64_t hash = 1;
    for (const dumpi_frame *frame = dumpi_trace_path(trace, path); frame; frame = frame->caller)
        hash = mix(hash, (int64_t)(frame->site % 4096));
    return hash;
}

/* Of the function, the path, and the arguments that are numbers. */
static uint64_t hash_call(const dumpi_trace *trace, const dumpi_call *call) {
    uint64_t hash = mix(hash_path(trace, call->path), call->signature->label);
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        dumpi_shape shape = call->signature->params[i].shape;
        if (!(call->present >> i & 1) || shape > DUMPI_SHAPE_VECTOR)
            continue;
        hash = mix(mix(hash, i), call->args[i].number);
        for (int64_t k = 0; shape == DUMPI_SHAPE_VECTOR && k < call->args[i].number; k++)
            hash = mix(hash, call->args[i].numbers[k]);
    }
    return hash;
}

static void check_sums(const thread *own, const dumpi_fold *fold) {
    require(own->failed_polls >= SINGLE_POLLS, "a fold among the first failed polls");
    require(own->follows_failed_poll && dumpi_call_is_failed_poll(current),
            "a fold not between failed polls");
    require(fold->span_ns == current->start_ns - own->last.end_ns, "a fold does not fill its place");
    require(fold->cpu_span_ns == current->cpu_start_ns - own->last.cpu_end_ns, "nor by the CPU time");
    require(fold->span_ns <= LONGEST_FOLD_NS, "a fold lasts too long");
    require(fold->calls > 0 && fold->long_gaps <= fold->polls + 1, "a fold's counts");
    int64_t long_gaps = (int64_t)fold->long_gaps, short_gaps = (int64_t)fold->polls + 1 - long_gaps;
    int64_t short_gap_ns = fold->span_ns - fold->time_ns - fold->long_gap_ns;
    require(short_gap_ns >= 0 && short_gap_ns <= short_gaps * SHORT_GAP_NS, "the time in short gaps");
    require(fold->long_gap_ns >= long_gaps * (SHORT_GAP_NS + 1) &&
                fold->long_gap_ns <= long_gaps * (ENDING_GAP_NS - 1),
            "the time in long gaps");
    for (size_t i = 0; i < fold->part_count; i++) {
        const dumpi_fold_part *part = &fold->parts[i];
        require(part->count > 0 && part->longest_ns <= part->time_ns &&
                    part->longest_ns * (int64_t)part->count >= part->time_ns,
                "a part's longest call");
    }
}

/* What the unfolded calls add up to, laid out as the fold that is being checked. */
typedef struct recount {
    dumpi_fold_part parts[DUMPI_MAX_FOLD_PARTS];
    int64_t end_ns, cpu_end_ns, gap_ns, gap_cpu_ns, clock_reads;
    uint64_t long_gaps;
    int64_t long_gap_ns, long_gap_cpu_ns;
} recount;

static void recount_gap(recount *sums, const dumpi_call *call) {
    sums->gap_ns += call->start_ns - sums->end_ns;
    sums->gap_cpu_ns += call->cpu_start_ns - sums->cpu_end_ns;
    sums->end_ns = call->end_ns;
    sums->cpu_end_ns = call->cpu_end_ns;
    if (call->signature->label == DUMPI_CALL_Wtime) {
        require(++sums->clock_reads <= MOST_CLOCK_READS, "too many calls of MPI_Wtime in a row");
        return;
    }
    require(sums->gap_ns < ENDING_GAP_NS, "a fold has a gap that should have ended it");
    if (sums->gap_ns > SHORT_GAP_NS) {
        sums->long_gaps++;
        sums->long_gap_ns += sums->gap_ns;
        sums->long_gap_cpu_ns += sums->gap_cpu_ns;
    }
    sums->gap_ns = sums->gap_cpu_ns = sums->clock_reads = 0;
}

static void recount_call(recount *sums, const thread *own, const dumpi_fold *fold, const dumpi_call *call) {
    if (call->signature->label != DUMPI_CALL_Wtime) {
        require(dumpi_call_is_failed_poll(call), "a folded call is no failed poll");
        require(own->seen_in[hash_call(own->unfolded, call) % SEEN_SLOTS] == own->run + 1,
                "a folded poll has no ordinary record in its run");
    }
    size_t i = 0;
    for (uint64_t path = hash_path(own->unfolded, call->path); i < fold->part_count; i++)
        if (fold->parts[i].signature == call->signature && hash_path(folded, fold->parts[i].path) == path)
            break;
    require(i < fold->part_count, "a fold has no part for one of its calls");
    dumpi_fold_part *part = &sums->parts[i];
    int64_t time_ns = call->end_ns - call->start_ns;
    part->count++;
    part->time_ns += time_ns;
    part->cpu_ns += call->cpu_end_ns - call->cpu_start_ns;
    part->longest_ns = time_ns > part->longest_ns ? time_ns : part->longest_ns;
}

static void compare_fold(thread *own, const dumpi_fold *fold) {
    recount sums = {.end_ns = own->last.end_ns, .cpu_end_ns = own->last.cpu_end_ns};
    for (uint64_t i = 0; i < fold->calls; i++) {
        const dumpi_call *call = next_unfolded(own);
        recount_gap(&sums, call);
        recount_call(&sums, own, fold, call);
    }
    recount_gap(&sums, current);
    require(sums.long_gaps == fold->long_gaps && sums.long_gap_ns == fold->long_gap_ns &&
                sums.long_gap_cpu_ns == fold->long_gap_cpu_ns,
            "a fold's long gaps differ");
    for (size_t i = 0; i < fold->part_count; i++) {
        const dumpi_fold_part *found = &fold->parts[i], *wanted = &sums.parts[i];
        require(found->count == wanted->count, "a part's count differs");
        require(found->time_ns == wanted->time_ns && found->cpu_ns == wanted->cpu_ns,
                "a part's time differs");
        require(found->longest_ns == wanted->longest_ns, "a part's longest call differs");
    }
}

static void compare_record(thread *own) {
    const dumpi_call *call = next_unfolded(own);
    require(call->signature == current->signature, "the function differs");
    require(hash_path(own->unfolded, call->path) == hash_path(folded, current->path), "the path differs");
    require(call->start_ns == current->start_ns && call->cpu_start_ns == current->cpu_start_ns,
            "the start differs");
    if (current->flags & DUMPI_IS_UNFINISHED)
        return;
    require(call->end_ns == current->end_ns && call->cpu_end_ns == current->cpu_end_ns, "the end differs");
    /* Each run has its own arguments of MPI_Init_thread and addresses of windows. */
    uint64_t hash = hash_call(own->unfolded, call);
    require(call->signature->poll_param < 0 || hash == hash_call(folded, current), "the arguments differ");
    if (dumpi_call_is_failed_poll(call))
        own->seen_in[hash % SEEN_SLOTS] = own->run + 1;
    else if (call->signature->label != DUMPI_CALL_Wtime)
        own->run++;
}

static void take_current(thread *own) {
    const dumpi_fold *fold = current->fold;
    require(current->start_ns >= own->last.end_ns && current->end_ns >= current->start_ns, "time steps back");
    if (fold)
        check_sums(own, fold);
    if (fold && own->unfolded)
        compare_fold(own, fold);
    if (own->unfolded)
        compare_record(own);
    own->follows_failed_poll = dumpi_call_is_failed_poll(current);
    own->failed_polls += own->follows_failed_poll;
    own->calls += 1 + (fold ? fold->calls : 0);
    own->last = *current;
}

int main(int argc, char **argv) {
    require(argc == 2 || argc == 3, "usage: check_folds FILE [UNFOLDED]");
    uint64_t records = 0, folds = 0, folded_calls = 0, folding_threads = 0;
    int64_t latest_ns = 0, longest_ns = 0;
    folded = open_trace(argv[1]);
    while ((current = next_call(folded))) {
        require(current->thread < MOST_THREADS, "a thread too many");
        thread *own = &threads[current->thread];
        if (argc > 2 && !own->unfolded)
            own->unfolded = open_trace(argv[2]);
        take_current(own);
        /* Threads that run at once may overtake each other between their clocks and their records. */
        if (own->unfolded && !(current->flags & DUMPI_IS_UNFINISHED)) {
            require(current->end_ns >= latest_ns, "the records are not in the order of their return");
            latest_ns = current->end_ns;
        }
        records++;
        if (current->fold) {
            folds++;
            folded_calls += current->fold->calls;
            folding_threads |= 1U << current->thread;
            longest_ns = current->fold->span_ns > longest_ns ? current->fold->span_ns : longest_ns;
        }
    }
    printf("{\"records\":%" PRIu64 ",\"folds\":%" PRIu64 ",\"folded\":%" PRIu64
           ",\"folding_threads\":%d,\"longest_ns\":%" PRId64 "}\n",
           records, folds, folded_calls, __builtin_popcountll(folding_threads), longest_ns);
    dumpi_trace_close(folded);
    for (int i = 0; i < MOST_THREADS; i++)
        if (threads[i].unfolded)
            dumpi_trace_close(threads[i].unfolded);
    return 0;
}
