#include "analysis/waits/charges.h"

#include "analysis/code/sampled.h"
#include <stdlib.h>

typedef struct placed_answer {
    uint32_t rank;
    const delay_answer *answer;
} placed_answer;

static int by_rank(const void *left_item, const void *right_item) {
    const placed_answer *left = left_item, *right = right_item;
    int order = COMPARE(left->rank, right->rank);
    order = order ? order : COMPARE(left->answer->cause, right->answer->cause);
    return order ? order : COMPARE(left->answer->position, right->answer->position);
}

/* The waits that a cause has brought about through other ranks are divided as its direct ones are. */
static void add_answer(charge *to, site_cost *cause, int64_t cost_ns, const delay_answer *answer,
                       bool is_descheduled) {
    double asked_ns = (double)cause->asked_ns, sum_ns = 0;
    for (stretch_part part = 0; part < STRETCH_PARTS; part++) {
        add_to(&to->ns[part], share_of(cost_ns, answer->ns[part] / asked_ns));
        sum_ns += answer->ns[part];
    }
    add_to(&to->alone_ns, share_of(cost_ns, answer->alone_ns / asked_ns));
    int64_t ns = share_of(cost_ns, sum_ns / asked_ns);
    if (ns > to->late_call_ns) {
        to->late_call = cause->signature;
        to->late_call_ns = ns;
    }
    add_to(&cause->explained_ns, share_of(cause->wait_ns, sum_ns / asked_ns));
    /* With too few cores, the rest is mostly waiting for one. */
    ns = share_of(cause->wait_ns, (is_descheduled ? answer->ns[STRETCH_WORK] : sum_ns) / asked_ns);
    if (ns > cause->main.ns)
        cause->main = (cause_stretch){answer->position + 1,
                                      !is_descheduled && answer->ns[STRETCH_CALL] > sum_ns / 2, ns};
}

void charges_make(attribution *all, const ranges *idle, run_code *into) {
    ARRAY_OF(placed_answer) answers = {0};
    size_t position = 0, next = 0;
    for (const delay_answer *answer; (answer = table_next(&all->delays.answers, &position));)
        *ARRAY_ADD(answers) = (placed_answer){all->costs.items[answer->cause].rank, answer};
    ARRAY_SORT(answers, by_rank);
    for (delay_log *own = all->delays.logs.items; own < ARRAY_END(all->delays.logs); own++) {
        /* Their memory serves for the result. */
        free(own->entries.items);
        own->entries.items = NULL;
        table_free(&own->code.positions);
        charge *charges = memory_zeroed(own->code.all.count + 1, sizeof *charges);
        for (; next < answers.count && answers.items[next].rank == own->code.rank; next++) {
            const delay_answer *answer = answers.items[next].answer;
            site_cost *cause = &all->costs.items[answer->cause];
            bool is_excused = idle && ranges_contain(idle, cause->first_waiter);
            add_answer(&charges[answer->position], cause,
                       span_of(is_excused ? cause->first_waiter_ns : 0, cause->wait_ns), answer,
                       into->is_descheduled);
        }
        run_code_add(into, &own->code, own->trace, charges);
        free(charges);
    }
    free(answers.items);
}

/* ---- Names ---- */

static int by_log_rank(const void *rank, const void *item) {
    return COMPARE(*(const uint32_t *)rank, ((const delay_log *)item)->code.rank);
}

/* For a cause that no stretch explains: the longest that leads up to the late call. */
static stretch *stretch_before(const stretches *own, const dumpi_signature *late) {
    stretch *found = NULL;
    for (stretch *one = own->all.items; one < ARRAY_END(own->all); one++)
        if (call_point_calls(one->before, late) && (!found || stretch_gap_ns(one) > stretch_gap_ns(found)))
            found = one;
    return found;
}

void charges_name_causes(waits *result, const delays *logs, run_code *code) {
    enum { WORTH_SAMPLES = 200 }; /* one part in this many */
    for (size_t i = 0; i < result->causes.count; i++) {
        waits_cause *cause = &result->causes.items[i];
        const delay_log *own =
            bsearch(&cause->rank, logs->logs.items, logs->logs.count, sizeof *own, by_log_rank);
        stretch *one = cause->main.position ? &own->code.all.items[cause->main.position - 1]
                                            : stretch_before(&own->code, cause->signature);
        if (!one)
            continue;
        (void)stretch_key_of(one, own->trace);
        cause->code = run_code_name(code, cause->rank, one, cause->main.is_call);
        if (cause->main.position && !cause->main.is_call && cause->wait_ns > result->wait_ns / WORTH_SAMPLES)
            cause->sampled = sampled_extra(code, cause->rank, one).function.name;
    }
}
