#include "rules/call_meaning.h"

#include <string.h>

unsigned param_named(const dumpi_signature *signature, const char *name) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (strcmp(signature->params[i].name, name) == 0)
            return i;
    return NO_PARAM;
}

unsigned param_of_kind(const dumpi_signature *signature, dumpi_kind kind, unsigned nth) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == kind && !(signature->params[i].flags & DUMPI_PARAM_HIDDEN) && !nth--)
            return i;
    return NO_PARAM;
}

const dumpi_signature *signature_of_label(int64_t label) {
    return label >= 0 && label < DUMPI_LABEL_LIMIT ? dumpi_signature_of((unsigned)label) : NULL;
}

/* A signature's parameters by kind, hidden ones aside. */
typedef struct inventory {
    struct {
        uint8_t count, first, second;
        uint16_t flags;
    } kinds[DUMPI_KIND_LIMIT];
    uint8_t scopes[2]; /* the first input and the first output */
} inventory;

static inventory take_inventory(const dumpi_signature *signature) {
    inventory all = {.scopes = {NO_PARAM, NO_PARAM}};
    for (uint8_t i = signature->param_count; i-- > 0;) {
        const dumpi_param *param = &signature->params[i];
        if (param->flags & DUMPI_PARAM_HIDDEN)
            continue;
        all.kinds[param->kind].second = all.kinds[param->kind].count++ ? all.kinds[param->kind].first : i;
        all.kinds[param->kind].first = i;
        all.kinds[param->kind].flags |= param->flags;
        if (param->kind == DUMPI_KIND_COMM || param->kind == DUMPI_KIND_WIN || param->kind == DUMPI_KIND_FILE)
            all.scopes[!!(param->flags & DUMPI_PARAM_OUTPUT)] = i;
    }
    return all;
}

static uint8_t first_of(const inventory *all, dumpi_kind kind) {
    return all->kinds[kind].count ? all->kinds[kind].first : NO_PARAM;
}

static uint8_t second_or_first_of(const inventory *all, dumpi_kind kind) {
    return all->kinds[kind].count ? all->kinds[kind].second : NO_PARAM;
}

static bool has_param(const inventory *all, dumpi_kind kind, uint16_t flags) {
    return all->kinds[kind].flags & flags;
}

static call_action local_action(const dumpi_signature *signature, const inventory *all,
                                const call_meaning *meaning) {
    if (meaning->makes_request)
        return ACTION_LOCAL_REQUEST;
    if (has_param(all, DUMPI_KIND_REQUEST, DUMPI_PARAM_FREES))
        return ACTION_FREE_REQUEST;
    if (has_param(all, DUMPI_KIND_GROUP, DUMPI_PARAM_OUTPUT))
        return ACTION_GROUP;
    if (has_param(all, DUMPI_KIND_DATATYPE, DUMPI_PARAM_OUTPUT | DUMPI_PARAM_FREES) ||
        signature->base_label == DUMPI_CALL_Type_size)
        return ACTION_DATATYPE;
    bool reports = signature->pattern == DUMPI_PATTERN_GRID || signature->pattern == DUMPI_PATTERN_GRAPH ||
                   signature->pattern == DUMPI_PATTERN_ADJACENT;
    return reports ? ACTION_TOPOLOGY : ACTION_NONE;
}

static call_action action_of(const dumpi_signature *signature, const inventory *all,
                             const call_meaning *meaning) {
    if (signature->flags & DUMPI_SIGNATURE_COLLECTIVE)
        return ACTION_COLLECTIVE;
    switch (signature->role) {
    case DUMPI_ROLE_SEND:
    case DUMPI_ROLE_RECEIVE:
    case DUMPI_ROLE_SENDRECV:
        return meaning->message == NO_PARAM ? ACTION_MESSAGE : ACTION_MATCHED_RECEIVE;
    case DUMPI_ROLE_PROBE:
        return ACTION_PROBE;
    case DUMPI_ROLE_START:
        return ACTION_START;
    case DUMPI_ROLE_COMPLETION:
        return ACTION_COMPLETE;
    case DUMPI_ROLE_CANCEL:
        return ACTION_CANCEL;
    case DUMPI_ROLE_CONSTRUCTOR: /* collective among the members of what it makes */
        return ACTION_COLLECTIVE;
    case DUMPI_ROLE_TRANSFER:
        return ACTION_TRANSFER;
    case DUMPI_ROLE_EPOCH:
        return ACTION_EPOCH;
    case DUMPI_ROLE_IO:
        return signature->pattern ? ACTION_IO : ACTION_NONE;
    case DUMPI_ROLE_ENTER:
    case DUMPI_ROLE_EXIT:
        return ACTION_REGION;
    case DUMPI_ROLE_FINALIZE:
        return dumpi_is_world_finalize(signature) ? ACTION_FINALIZE : ACTION_NONE;
    default:
        return local_action(signature, all, meaning);
    }
}

static call_meaning meaning_of(const dumpi_signature *signature, const inventory *all) {
    call_meaning meaning = {
        .makes_request = has_param(all, DUMPI_KIND_REQUEST, DUMPI_PARAM_OUTPUT),
        .bears_on_hints = all->kinds[DUMPI_KIND_INFO].count || all->scopes[1] != NO_PARAM,
        .subject = all->scopes[0],
        .made = all->scopes[1],
        .request = first_of(all, DUMPI_KIND_REQUEST),
        .index = first_of(all, DUMPI_KIND_INDEX),
        .status = first_of(all, DUMPI_KIND_STATUS),
        .message = first_of(all, DUMPI_KIND_MESSAGE),
        .poll = signature->poll_param < 0 ? NO_PARAM : (uint8_t)signature->poll_param,
        .dest = first_of(all, DUMPI_KIND_DEST),
        .source = first_of(all, DUMPI_KIND_SOURCE),
        .send_tag = first_of(all, DUMPI_KIND_TAG),
        .receive_tag = second_or_first_of(all, DUMPI_KIND_TAG),
        .root = first_of(all, DUMPI_KIND_ROOT),
        .target = first_of(all, DUMPI_KIND_RANK),
        .op = first_of(all, DUMPI_KIND_OP),
        .group = first_of(all, DUMPI_KIND_GROUP),
        .partitions =
            signature->flags & DUMPI_SIGNATURE_PARTITIONED ? first_of(all, DUMPI_KIND_INT) : NO_PARAM,
        .counts = {first_of(all, DUMPI_KIND_COUNT), second_or_first_of(all, DUMPI_KIND_COUNT)},
        .types = {first_of(all, DUMPI_KIND_DATATYPE), second_or_first_of(all, DUMPI_KIND_DATATYPE)}};
    for (unsigned i = 0; i < signature->param_count; i++)
        meaning.has_vector |= signature->params[i].shape == DUMPI_SHAPE_VECTOR;
    meaning.action = (uint8_t)action_of(signature, all, &meaning);
    return meaning;
}

void call_meanings_fill(call_meaning *meanings) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (!signature)
            continue;
        inventory all = take_inventory(signature);
        meanings[label] = meaning_of(signature, &all);
    }
}
