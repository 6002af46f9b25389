/* Random arguments of every call in the schema, through the writer and back through the reader. */
#include "base/arena.h"
#include "support/sample.h"
#include <unistd.h>

enum { PATHS = 700, ROUNDS = 6, COUNTERS = 3, CPU_BIAS = 7 };

typedef struct dice {
    uint64_t state;
    arena pool;
    bool tame; /* this call fits its classic record, so that no amendment hides a fault in that */
    int64_t cpu_ns;
} dice;

static uint64_t roll(dice *random) {
    uint64_t mixed = random->state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

static int64_t below(dice *random, int64_t limit) {
    return (int64_t)(roll(random) % (uint64_t)limit);
}

static bool rarely(dice *random, int64_t one_in) {
    return !random->tame && below(random, one_in) == 0;
}

/* Small, or beside the limit of some width, or anything. */
static int64_t random_number(dice *random) {
    if (!rarely(random, 4))
        return 2 + below(random, 3) * below(random, 60);
    static const unsigned widths[] = {0, 7, 8, 15, 16, 31, 32, 63};
    uint64_t edge = (UINT64_C(1) << widths[below(random, COUNT_OF(widths))]) + (uint64_t)below(random, 3) - 1;
    return (int64_t)(rarely(random, 5) ? roll(random) : below(random, 2) ? edge : 0 - edge);
}

static dumpi_call_status random_status(dice *random) {
    dumpi_call_status status = {.bytes = random_number(random)};
    status.source = (int32_t)random_number(random);
    status.tag = (int32_t)random_number(random);
    status.error = rarely(random, 4) ? (int32_t)random_number(random) : 0;
    status.cancelled = (int32_t)below(random, 2);
    return status;
}

static dumpi_value random_value(dice *random, dumpi_shape shape, int64_t length) {
    if (shape == DUMPI_SHAPE_SCALAR)
        return (dumpi_value){.number = random_number(random)};
    length = shape == DUMPI_SHAPE_STATUS ? 1 : shape == DUMPI_SHAPE_TRIPLES ? 3 * length : length;
    void *room = arena_take(&random->pool, (size_t)(length + 1) * sizeof(dumpi_call_status));
    for (int64_t i = 0; i < length; i++) {
        if (shape == DUMPI_SHAPE_VECTOR || shape == DUMPI_SHAPE_TRIPLES)
            ((int64_t *)room)[i] = random_number(random);
        else if (shape == DUMPI_SHAPE_TEXT)
            ((uint8_t *)room)[i] = (uint8_t)(1 + below(random, 255));
        else if (shape == DUMPI_SHAPE_TEXTS || shape == DUMPI_SHAPE_TEXT_LISTS)
            ((dumpi_value *)room)[i] = random_value(
                random, shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS, below(random, 4));
        else
            ((dumpi_call_status *)room)[i] = random_status(random);
    }
    if (shape == DUMPI_SHAPE_TEXT)
        ((char *)room)[length] = '\0';
    return (dumpi_value){.number = length, .numbers = room};
}

static void random_args(dice *random, sample *made) {
    dumpi_call *call = &made->call;
    const dumpi_signature *signature = call->signature;
    int64_t length = rarely(random, 100) ? 700 : 1 + below(random, 4);
    for (unsigned i = 0; i < signature->param_count; i++) {
        const dumpi_param *param = &signature->params[i];
        bool unrecorded = param->kind == DUMPI_KIND_STATUS && !(call->mask & DUMPI_HAS_STATUSES);
        bool unreturned = param->flags & DUMPI_PARAM_OUTPUT && call->flags & DUMPI_IS_UNFINISHED;
        if (unrecorded || unreturned || rarely(random, 6) ||
            (param->kind == DUMPI_KIND_POINTER && !rarely(random, 2)))
            continue;
        made->args[i] = random_value(random, param->shape, rarely(random, 4) ? below(random, 2) : length);
        call->present |= 1U << i;
    }
    for (unsigned i = 0; i < signature->param_count && random->tame; i++)
        if (signature->params[i].length_param >= 0)
            made->args[signature->params[i].length_param].number = length;
}

/* Now and then longer than the 65,536 s that a record can count. */
static int64_t random_span(dice *random) {
    return below(random, rarely(random, 200) ? SECONDS(200000) : rarely(random, 20) ? SECONDS(900) : 5000);
}

static void random_times(dice *random, int64_t *clock_ns, bool unfinished, int64_t *start_ns,
                         int64_t *end_ns) {
    *start_ns = *clock_ns + random_span(random);
    *end_ns = *clock_ns = *start_ns + (unfinished ? 0 : random_span(random));
}

static void random_call(dice *random, sample *made, const dumpi_signature *signature) {
    arena_reset(&random->pool);
    random->tame = below(random, 3) == 0;
    dumpi_call *call = sample_begin(made, signature->name, "");
    call->mask = rarely(random, 2) ? (uint8_t)(roll(random) & 0xcf) : 0x4f;
    bool unfinished = rarely(random, 20);
    call->flags = unfinished ? DUMPI_IS_UNFINISHED : 0;
    call->depth = rarely(random, 15) ? (uint16_t)(1 + below(random, 32)) : 0;
    call->site = rarely(random, 10) ? roll(random) : 0;
    /* By turns none, those that take a byte, and any. */
    int64_t highest_path = (int64_t[]){0, UINT8_MAX, PATHS}[made->calls / 300 % 3];
    if (!call->site)
        sample_set_path(made, (uint32_t)below(random, highest_path + 1));
    if (call->mask & DUMPI_HAS_THREAD)
        call->thread = (uint32_t)below(random, rarely(random, 10) ? 1000000 : 4);
    if (!unfinished && rarely(random, 10)) {
        call->error_class = 1 + (int32_t)below(random, 80);
        call->error_code = (int32_t)roll(random);
    }
    call->start_ns = call->end_ns = 0;
    if (call->mask & DUMPI_HAS_WALL_TIME)
        random_times(random, &made->now_ns, unfinished, &call->start_ns, &call->end_ns);
    if (call->mask & DUMPI_HAS_CPU_TIME)
        random_times(random, &random->cpu_ns, unfinished, &call->cpu_start_ns, &call->cpu_end_ns);
    if (call->mask & DUMPI_HAS_COUNTERS) {
        call->counter_count = COUNTERS;
        call->counters = random_value(random, DUMPI_SHAPE_VECTOR, 2 * COUNTERS).numbers;
    }
    random_args(random, made);
    sample_commit(made);
}

static void write_every_call(sample *made, uint64_t seed, size_t buffer_size) {
    prologue head = sample_prologue();
    head.cpu_bias = CPU_BIAS;
    head.counter_count = COUNTERS;
    for (size_t i = 0; i < COUNTERS; i++)
        head.counter_names[i] = "PAPI_TOT_INS";
    sample_open(made, "t.bin", &head, &(writer_options){.buffer_size = buffer_size});
    sample_define_paths(made, PATHS);
    dice random = {.state = seed, .cpu_ns = SECONDS(CPU_BIAS)};
    for (unsigned i = 0; i < ROUNDS * DUMPI_LABEL_LIMIT; i++) {
        const dumpi_signature *signature = dumpi_signature_of(i % DUMPI_LABEL_LIMIT);
        if (signature)
            random_call(&random, made, signature);
        if (below(&random, 100) == 0)
            sample_define_type(made, 128 + below(&random, 70000), below(&random, INT64_C(1) << 40));
    }
    arena_free(&random.pool);
    assert_true(made->calls > ROUNDS * 600);
    assert_true(made->now_ns > SECONDS(65536 + SAMPLE_WALL_BIAS));
}

static void assert_views(const sample *made) {
    assert_transcript("t.bin", DUMPI_VIEW_TRUE, text_of(&made->expected));
    assert_sound("t.bin", made->calls);
    transcript stored = transcript_of("t.bin", DUMPI_VIEW_STORED);
    assert_fails(stored.ending, DUMPI_END, "");
    assert_int_equal(stored.calls, made->calls);
    buffer_free(&stored.text);
}

static const size_t buffer_sizes[] = {0, 1, 4096, 50000};

static void finished_files(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        sample made;
        write_every_call(&made, seed, buffer_sizes[seed % COUNT_OF(buffer_sizes)]);
        sample_close(&made);
        assert_views(&made);
        sample_free(&made);
        unlink("t.bin");
    }
}

static void abandoned_files_before_and_after_recovery(void **state) {
    (void)state;
    for (uint64_t seed = 101; seed <= 104; seed++) {
        sample made;
        write_every_call(&made, seed, buffer_sizes[seed % COUNT_OF(buffer_sizes)]);
        writer_abandon(made.out);
        assert_views(&made);
        assert_ok(dumpi_trace_recover("t.bin", NULL, &failure));
        assert_views(&made);
        sample_free(&made);
        unlink("t.bin");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(finished_files),
                                       SCRATCH_TEST(abandoned_files_before_and_after_recovery)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
