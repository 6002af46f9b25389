#include "convert/regions.h"

#include <stdlib.h>

void regions_begin(region_list *list) {
    *list = (region_list){
        .by_name = TABLE_OF(timeline_region *), .code = symbols_new(), .lock = PTHREAD_MUTEX_INITIALIZER};
}

void regions_free(region_list *list) {
    for (size_t i = 0; i < list->all.count; i++) {
        free(list->all.items[i]->name);
        free(list->all.items[i]);
    }
    free(list->all.items);
    table_free(&list->by_name);
    symbols_free(list->code);
}

/* Keys differ from rank to rank, so regions go by name. */
static const timeline_region *region_named(region_list *list, const char *name,
                                           const dumpi_signature *signature) {
    table_key key = signature ? TABLE_KEY(signature->label, 0, -1) : table_key_of_text(name);
    pthread_mutex_lock(&list->lock);
    timeline_region **known = table_at(&list->by_name, key);
    if (!*known) {
        *known = memory_zeroed(1, sizeof **known);
        **known = (timeline_region){(uint32_t)list->all.count, escape_copy(name), signature};
        *ARRAY_ADD(list->all) = *known;
    }
    const timeline_region *found = *known;
    pthread_mutex_unlock(&list->lock);
    return found;
}

static int64_t key_of(const dumpi_call *mark) {
    return mark->present & 1 ? mark->args[0].number : 0;
}

/* The caller frees it. */
static char *name_of(symbols *code, const dumpi_trace *trace, int64_t key) {
    const char *known = symbols_name_of(code, trace, (uint64_t)key);
    return known && *known ? memory_copy_text(known) : memory_printf("%#llx", (unsigned long long)key);
}

/* ---- The survey ---- */

static void read_regions(region_survey *found, call_source *from, bool *is_used) {
    table keys = TABLE_OF(bool);
    for (const dumpi_call *call; (call = calls_next(from));) {
        is_used[call->signature->label] = true;
        if (!is_region_mark(call->signature) || table_find(&keys, TABLE_KEY(key_of(call))))
            continue;
        (void)table_at(&keys, TABLE_KEY(key_of(call)));
        words_take(&found->names, name_of(found->code, from->trace, key_of(call)));
    }
    table_free(&keys);
}

void regions_survey(region_survey *found, region_list *list, call_source *from) {
    *found = (region_survey){.code = symbols_share(list->code)};
    bool is_used[DUMPI_LABEL_LIMIT] = {false}, has_marks = false;
    for (unsigned label = 0; calls_are_counted(from) && label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *call = dumpi_signature_of(label);
        is_used[label] = call && dumpi_trace_calls_held(from->trace, label);
        has_marks |= is_used[label] && is_region_mark(call);
    }
    from->to_ns = INT64_MAX;
    if (has_marks || !calls_are_counted(from))
        read_regions(found, from, is_used);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        if (is_used[label] && !is_region_mark(dumpi_signature_of(label)))
            *ARRAY_ADD(found->calls) = dumpi_signature_of(label);
}

void regions_add(region_list *list, const region_survey *found) {
    symbols_tell(found->code);
    for (size_t i = 0; i < found->names.count; i++)
        region_named(list, found->names.items[i], NULL);
    for (size_t i = 0; i < found->calls.count; i++)
        region_named(list, found->calls.items[i]->name, found->calls.items[i]);
}

void regions_free_survey(region_survey *found) {
    free(found->calls.items);
    words_free(&found->names);
    symbols_free(found->code);
}

/* ---- Finding ---- */

void regions_begin_finding(region_finder *finder, region_list *list, const dumpi_trace *trace) {
    *finder = (region_finder){.list = list,
                              .trace = trace,
                              .code = symbols_share(list->code),
                              .by_key = TABLE_OF(timeline_region *)};
}

const timeline_region *regions_find(region_finder *finder, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    if (LIKELY(finder->by_label[signature->label]))
        return finder->by_label[signature->label];
    if (!is_region_mark(signature))
        return finder->by_label[signature->label] = region_named(finder->list, signature->name, signature);
    const timeline_region **known = table_at(&finder->by_key, TABLE_KEY(key_of(call)));
    if (!*known) {
        char *name = name_of(finder->code, finder->trace, key_of(call));
        *known = region_named(finder->list, name, NULL);
        free(name);
    }
    return *known;
}

void regions_end_finding(region_finder *finder) {
    symbols_free(finder->code);
    table_free(&finder->by_key);
}
