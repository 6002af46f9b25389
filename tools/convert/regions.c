#include "convert/regions.h"

#include <stdlib.h>

void regions_begin(region_list *list) {
    *list = (region_list){.by_name = TABLE_OF(timeline_region *), .lock = PTHREAD_MUTEX_INITIALIZER};
}

void regions_free(region_list *list) {
    for (size_t i = 0; i < list->all.count; i++) {
        free(list->all.items[i]->name);
        free(list->all.items[i]);
    }
    free(list->all.items);
    table_free(&list->by_name);
}

static const timeline_region *region_at(region_list *list, table_key key, const char *name,
                                        const dumpi_signature *signature) {
    pthread_mutex_lock(&list->lock);
    timeline_region **known = table_at(&list->by_name, key);
    if (!*known) {
        *known = memory_zeroed(1, sizeof **known);
        **known = (timeline_region){(uint32_t)list->all.count, escape_copy(name), signature, key};
        *ARRAY_ADD(list->all) = *known;
    }
    const timeline_region *found = *known;
    pthread_mutex_unlock(&list->lock);
    return found;
}

/* A trace's keys differ from rank to rank, so regions go by name. */
static const timeline_region *region_named(region_list *list, const char *name,
                                           const dumpi_signature *signature) {
    return region_at(list, signature ? TABLE_KEY(signature->label, 0, -1) : table_key_of_text(name), name,
                     signature);
}

void regions_serialise(serialiser *data, region_list *list) {
    size_t count = list->all.count;
    SERIALISE(data, count);
    for (size_t i = 0; i < count; i++) {
        timeline_region one = data->is_read ? (timeline_region){0} : *list->all.items[i];
        SERIALISE(data, one.key);
        serialise_text(data, &one.name);
        serialise_signature(data, &one.signature);
        if (data->is_read) {
            region_at(list, one.key, one.name, one.signature);
            free(one.name);
        }
    }
}

static int64_t key_of(const dumpi_call *edge) {
    return edge->present & 1 ? edge->args[0].number : 0;
}

/* The caller frees it. */
static char *name_of(symbols *code, const dumpi_trace *trace, int64_t key) {
    const char *known = symbols_name_of(code, trace, (uint64_t)key);
    return known && *known ? memory_copy_text(known) : memory_printf("%#llx", (unsigned long long)key);
}

/* ---- The survey ---- */

static void read_regions(region_survey *found, reader *from) {
    table keys = TABLE_OF(bool);
    for (const dumpi_call *call; (call = reader_next_call(from));) {
        found->has_call[call->signature->label] = true;
        for (size_t i = 0; call->fold && i < call->fold->part_count; i++)
            found->has_call[call->fold->parts[i].signature->label] = true;
        if (!is_region_edge(call->signature) || table_find(&keys, TABLE_KEY(key_of(call))))
            continue;
        (void)table_at(&keys, TABLE_KEY(key_of(call)));
        words_take(&found->names, name_of(&from->piece->code, from->trace, key_of(call)));
    }
    table_free(&keys);
}

void regions_survey(region_survey *found, reader *from) {
    bool has_edges = false;
    for (unsigned label = 0; reader_has_counts(from) && label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *call = dumpi_signature_of(label);
        found->has_call[label] = call && (dumpi_trace_calls_held(from->trace, label) ||
                                          dumpi_trace_calls_folded(from->trace, label));
        has_edges |= found->has_call[label] && is_region_edge(call);
    }
    if (has_edges || !reader_has_counts(from))
        read_regions(found, from);
}

void regions_add(region_list *list, const region_survey *found) {
    for (size_t i = 0; i < found->names.count; i++)
        region_named(list, found->names.items[i], NULL);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *call = found->has_call[label] ? dumpi_signature_of(label) : NULL;
        if (call && !is_region_edge(call))
            region_named(list, call->name, call);
    }
}

/* ---- Finding ---- */

void regions_begin_finding(region_finder *finder, region_list *list, const dumpi_trace *trace) {
    *finder = (region_finder){.list = list,
                              .trace = trace,

                              .by_key = TABLE_OF(timeline_region *)};
}

const timeline_region *regions_find(region_finder *finder, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    if (LIKELY(finder->by_label[signature->label]))
        return finder->by_label[signature->label];
    if (!is_region_edge(signature))
        return finder->by_label[signature->label] = region_named(finder->list, signature->name, signature);
    const timeline_region **known = table_at(&finder->by_key, TABLE_KEY(key_of(call)));
    if (!*known) {
        char *name = name_of(&finder->code, finder->trace, key_of(call));
        *known = region_named(finder->list, name, NULL);
        free(name);
    }
    return *known;
}

void regions_end_finding(region_finder *finder) {
    symbols_free(&finder->code);
    table_free(&finder->by_key);
}
