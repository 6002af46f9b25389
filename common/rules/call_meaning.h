/* What each MPI call does and where its arguments are, worked out once from the schema. */
#ifndef DUMPI_RULES_CALL_MEANING_H
#define DUMPI_RULES_CALL_MEANING_H

#include <dumpi/call.h>

typedef enum call_action {
    ACTION_NONE,
    ACTION_MESSAGE, /* a send, a receive or both */
    ACTION_PROBE,
    ACTION_MATCHED_RECEIVE,
    ACTION_START,
    ACTION_COMPLETE,
    ACTION_CANCEL,
    ACTION_FREE_REQUEST,
    ACTION_COLLECTIVE,
    ACTION_TRANSFER,
    ACTION_EPOCH,
    ACTION_IO,
    ACTION_LOCAL_REQUEST,
    ACTION_GROUP,
    ACTION_DATATYPE,
    ACTION_TOPOLOGY, /* reports one */
    ACTION_REGION,
    ACTION_FINALIZE /* of the world */
} call_action;

/* The index of no parameter: its bit in `present` is never set. */
enum { NO_PARAM = 31 };

typedef struct call_meaning {
    uint8_t action;
    bool makes_request, bears_on_hints, has_vector;
    /* Indices of parameters: */
    uint8_t subject, made; /* a communicator, window or file */
    uint8_t request, index, status, message, poll;
    uint8_t dest, source, send_tag, receive_tag, root, target, op, group, partitions;
    uint8_t counts[2], types[2]; /* of what is sent and received; the same if there is one of each */
} call_meaning;

/* Fills DUMPI_LABEL_LIMIT meanings, by label. */
void call_meanings_fill(call_meaning *meanings);

static inline bool call_has(const dumpi_call *call, unsigned param) {
    return call->present >> param & 1;
}

static inline int64_t call_number(const dumpi_call *call, unsigned param, int64_t otherwise) {
    return call_has(call, param) ? call->args[param].number : otherwise;
}

typedef struct number_list {
    const int64_t *items;
    size_t count;
} number_list;

/* A scalar or a vector; empty if it is absent. */
static inline number_list call_list(const dumpi_call *call, unsigned param) {
    if (!call_has(call, param))
        return (number_list){0};
    const dumpi_value *value = &call->args[param];
    if (call->signature->params[param].shape == DUMPI_SHAPE_SCALAR)
        return (number_list){&value->number, 1};
    return (number_list){value->numbers, (size_t)value->number};
}

/* NO_PARAM if there is none. */
unsigned param_named(const dumpi_signature *signature, const char *name);
unsigned param_of_kind(const dumpi_signature *signature, dumpi_kind kind, unsigned nth);

static inline number_list call_list_named(const dumpi_call *call, const char *name) {
    return call_list(call, param_named(call->signature, name));
}

static inline int64_t call_number_named(const dumpi_call *call, const char *name, int64_t otherwise) {
    return call_number(call, param_named(call->signature, name), otherwise);
}

static inline const dumpi_call_status *call_status(const dumpi_call *call, const call_meaning *meaning,
                                                   size_t index) {
    if (!call_has(call, meaning->status) || index >= (size_t)call->args[meaning->status].number)
        return NULL;
    return &call->args[meaning->status].statuses[index];
}

static inline bool call_is_unfinished(const dumpi_call *call) {
    return call->flags & DUMPI_IS_UNFINISHED;
}

/* Whether the call failed and so did nothing. A truncated receive has still consumed its message. */
static inline bool call_was_refused(const dumpi_call *call) {
    enum { ERROR_TRUNCATED = 15 };
    return call->error_class && call->error_class != ERROR_TRUNCATED;
}

/* A poll that is not known to have found anything ends nothing. */
static inline bool call_found_nothing(const dumpi_call *call) {
    dumpi_poll result = dumpi_poll_of(call->signature, call->args, call->present);
    return result == DUMPI_POLL_FAILED || result == DUMPI_POLL_UNKNOWN;
}

/* NULL for a number that is no label. */
const dumpi_signature *signature_of_label(int64_t label);

/* ---- The requests that a call ends ---- */

typedef struct request_end {
    int64_t id;
    const dumpi_call_status *status; /* or NULL */
    size_t index;                    /* among the call's requests */
} request_end;

typedef struct endings {
    const dumpi_call *call;
    const call_meaning *meaning;
    number_list ids, indices;
    size_t next, count;
} endings;

/* For ACTION_COMPLETE and ACTION_FREE_REQUEST. */
static inline endings endings_of(const dumpi_call *call, const call_meaning *meaning) {
    enum { ERROR_COUNT = 2, ERROR_REQUEST = 7, ERROR_ARGUMENT = 13 };
    int32_t error = call->error_class;
    if (call_found_nothing(call) || call_is_unfinished(call) || error == ERROR_COUNT ||
        error == ERROR_REQUEST || error == ERROR_ARGUMENT)
        return (endings){0};
    endings all = {call, meaning, call_list(call, meaning->request), call_list(call, meaning->index), 0, 0};
    all.count = meaning->index == NO_PARAM ? all.ids.count : all.indices.count;
    return all;
}

static inline bool endings_next(endings *all, request_end *out) {
    while (all->next < all->count) {
        size_t at = all->next++;
        uint64_t index = all->indices.count ? (uint64_t)all->indices.items[at] : at;
        if (index >= all->ids.count || all->ids.items[index] == DUMPI_ID_REQUEST_NULL)
            continue;
        *out = (request_end){all->ids.items[index], call_status(all->call, all->meaning, at), (size_t)index};
        if (!out->status || out->status->error != DUMPI_ERROR_PENDING)
            return true;
    }
    return false;
}

#endif
