#include "convert/event_copy.h"

#include "convert/partners.h"

#include <stdlib.h>
#include <string.h>

static void *duplicate(event_store *store, const void *items, size_t count, size_t size) {
    if (!count || !items)
        return NULL;
    return *ARRAY_ADD(*store) = memcpy(memory_resize(NULL, count, size), items, count * size);
}

static void detach(event_store *store, dumpi_shape shape, dumpi_value *value) {
    size_t count = (size_t)value->number;
    if (shape == DUMPI_SHAPE_VECTOR || shape == DUMPI_SHAPE_TRIPLES) {
        value->numbers = duplicate(store, value->numbers, count, sizeof *value->numbers);
    } else if (shape == DUMPI_SHAPE_TEXT) {
        value->text = duplicate(store, value->text, count + 1, 1);
    } else if (shape == DUMPI_SHAPE_STATUS || shape == DUMPI_SHAPE_STATUSES) {
        value->statuses = duplicate(store, value->statuses, count, sizeof *value->statuses);
    } else if (shape != DUMPI_SHAPE_SCALAR) {
        dumpi_value *items = duplicate(store, value->items, count, sizeof *items);
        for (size_t i = 0; items && i < count; i++)
            detach(store, shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS, &items[i]);
        value->items = items;
    }
}

static const dumpi_call *copy_call(event_store *store, const dumpi_call *original) {
    dumpi_call call = *original;
    dumpi_value *args = duplicate(store, call.args, call.signature->param_count, sizeof *args);
    for (unsigned i = 0; args && i < call.signature->param_count; i++)
        if (call.present >> i & 1)
            detach(store, call.signature->params[i].shape, &args[i]);
    call.args = args;
    call.counters = duplicate(store, call.counters, 2 * (size_t)call.counter_count, sizeof *call.counters);
    if (call.fold) {
        dumpi_fold fold = *call.fold;
        fold.parts = duplicate(store, fold.parts, fold.part_count, sizeof *fold.parts);
        call.fold = duplicate(store, &fold, 1, sizeof fold);
    }
    return duplicate(store, &call, 1, sizeof call);
}

static dumpi_operation **copy_operations(event_store *store, dumpi_operation *const *originals,
                                         size_t count) {
    dumpi_operation **list = duplicate(store, originals, count, sizeof(dumpi_operation *));
    for (size_t i = 0; list && i < count; i++) {
        dumpi_operation op = *originals[i];
        op.user = duplicate(store, op.user, 1, sizeof(partner));
        list[i] = duplicate(store, &op, 1, sizeof op);
    }
    return list;
}

const dumpi_event *event_copy(event_store *store, const dumpi_event *event) {
    dumpi_event copy = *event;
    copy.call = copy_call(store, event->call);
    copy.posted = copy_operations(store, event->posted, event->posted_count);
    copy.completed = copy_operations(store, event->completed, event->completed_count);
    return duplicate(store, &copy, 1, sizeof copy);
}

void event_store_free(event_store *store) {
    for (size_t i = 0; i < store->count; i++)
        free(store->items[i]);
    free(store->items);
    *store = (event_store){0};
}
