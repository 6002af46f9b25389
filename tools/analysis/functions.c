#include "analysis/functions.h"

#include "analysis/code/rank_samples.h"
#include <dumpi/samples.h>

static char *copy_of(const char *text) {
    return text ? memory_copy_text(text) : NULL;
}

dumpi_result function_times_read(function_times *part, symbols *known, dumpi_trace *trace, time_window window,
                                 dumpi_error *err) {
    if (!dumpi_trace_is_sampled(trace))
        return DUMPI_OK;
    rank_samples own;
    dumpi_result status = rank_samples_read(&own, known, trace, window, err);
    for (const sampled_function *one = own.functions.items; one < ARRAY_END(own.functions); one++) {
        const code_place *place = &one->place;
        *ARRAY_ADD(part->all) = (function_time){copy_of(place->label),
                                                copy_of(place->name),
                                                copy_of(place->module),
                                                copy_of(place->file),
                                                place->line,
                                                one->count,
                                                one->ns,
                                                one->worker_ns,
                                                one->ns,
                                                one->ns,
                                                (uint32_t)dumpi_trace_describe(trace)->rank,
                                                1};
    }
    part->time_ns = own.ns;
    part->ranks = 1;
    part->is_partial = own.lacks_times && (window.from_ns > INT64_MIN || window.to_ns < INT64_MAX);
    rank_samples_free(&own);
    return status;
}

void function_times_serialise(serialiser *data, function_times *part) {
    SERIALISE_ARRAY(data, part->all);
    for (function_time *one = part->all.items; one < ARRAY_END(part->all); one++) {
        serialise_text(data, &one->label);
        serialise_text(data, &one->name);
        serialise_text(data, &one->module);
        serialise_text(data, &one->file);
    }
}

static void merge_function(function_times *whole, const function_time *more) {
    size_t *position = table_at(&whole->positions, table_key_of_text(more->label));
    if (!*position) {
        *ARRAY_ADD(whole->all) = (function_time){copy_of(more->label), copy_of(more->name),
                                                 copy_of(more->module), .min_ns = INT64_MAX, .max_ns = -1};
        *position = whole->all.count;
    }
    function_time *one = &whole->all.items[*position - 1];
    one->samples += more->samples;
    one->ranks++;
    add_to(&whole->worker_ns, more->worker_ns);
    add_to(&one->time_ns, more->time_ns);
    add_to(&one->worker_ns, more->worker_ns);
    one->min_ns = lesser(one->min_ns, more->time_ns);
    if (more->time_ns <= one->max_ns)
        return;
    free(one->file);
    one->file = copy_of(more->file);
    one->line = more->line;
    one->max_ns = more->time_ns;
    one->max_rank = more->max_rank;
}

void function_times_merge(function_times *whole, const function_times *part) {
    whole->positions.value_size = sizeof(size_t);
    for (size_t i = 0; i < part->all.count; i++)
        merge_function(whole, &part->all.items[i]);
    add_to(&whole->time_ns, part->time_ns);
    whole->ranks += part->ranks;
    whole->is_partial |= part->is_partial;
}

static int by_time(const void *left_item, const void *right_item) {
    const function_time *left = left_item, *right = right_item;
    return left->time_ns != right->time_ns ? COMPARE(right->time_ns, left->time_ns)
                                           : strcmp(left->label, right->label);
}

void function_times_conclude(function_times *whole) {
    for (function_time *one = whole->all.items; one < ARRAY_END(whole->all); one++)
        one->min_ns = one->ranks < whole->ranks ? 0 : one->min_ns;
    ARRAY_SORT(whole->all, by_time);
    table_free(&whole->positions);
}

void function_times_free(function_times *times) {
    for (function_time *one = times->all.items; one < ARRAY_END(times->all); one++) {
        free(one->label);
        free(one->name);
        free(one->module);
        free(one->file);
    }
    free(times->all.items);
    table_free(&times->positions);
    *times = (function_times){0};
}
