#include "resolve/form.h"

#include <string.h>

unsigned form_param_named(const dumpi_signature *signature, const char *name) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (strcmp(signature->params[i].name, name) == 0)
            return i;
    return NO_PARAM;
}

unsigned form_param_of_kind(const dumpi_signature *signature, dumpi_kind kind, unsigned nth) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == kind && !(signature->params[i].flags & DUMPI_PARAM_HIDDEN) && !nth--)
            return i;
    return NO_PARAM;
}

const dumpi_signature *form_signature(int64_t label) {
    return label >= 0 && label < DUMPI_LABEL_LIMIT ? dumpi_signature_of((unsigned)label) : NULL;
}

static uint8_t first_of(const dumpi_signature *signature, dumpi_kind kind) {
    return (uint8_t)form_param_of_kind(signature, kind, 0);
}

static uint8_t second_or_first_of(const dumpi_signature *signature, dumpi_kind kind) {
    unsigned second = form_param_of_kind(signature, kind, 1);
    return second == NO_PARAM ? first_of(signature, kind) : (uint8_t)second;
}

static uint8_t scope_param(const dumpi_signature *signature, bool output) {
    for (uint8_t i = 0; i < signature->param_count; i++) {
        const dumpi_param *param = &signature->params[i];
        bool is_scope =
            param->kind == DUMPI_KIND_COMM || param->kind == DUMPI_KIND_WIN || param->kind == DUMPI_KIND_FILE;
        if (is_scope && output == !!(param->flags & DUMPI_PARAM_OUTPUT))
            return i;
    }
    return NO_PARAM;
}

static bool has_param(const dumpi_signature *signature, dumpi_kind kind, uint16_t flags) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == kind && signature->params[i].flags & flags)
            return true;
    return false;
}

static form_action local_action(const dumpi_signature *signature, const form *shape) {
    if (shape->makes_request)
        return ACTION_LOCAL_REQUEST;
    if (has_param(signature, DUMPI_KIND_REQUEST, DUMPI_PARAM_FREES))
        return ACTION_FREE_REQUEST;
    if (has_param(signature, DUMPI_KIND_GROUP, DUMPI_PARAM_OUTPUT))
        return ACTION_GROUP;
    if (has_param(signature, DUMPI_KIND_DATATYPE, DUMPI_PARAM_OUTPUT | DUMPI_PARAM_FREES) ||
        signature->base_label == DUMPI_CALL_Type_size)
        return ACTION_DATATYPE;
    bool reports = signature->pattern == DUMPI_PATTERN_GRID || signature->pattern == DUMPI_PATTERN_GRAPH ||
                   signature->pattern == DUMPI_PATTERN_ADJACENT;
    return reports ? ACTION_TOPOLOGY : ACTION_NONE;
}

static form_action action_of(const dumpi_signature *signature, const form *shape) {
    if (signature->flags & DUMPI_SIGNATURE_COLLECTIVE)
        return ACTION_COLLECTIVE;
    switch (signature->role) {
    case DUMPI_ROLE_SEND:
    case DUMPI_ROLE_RECEIVE:
    case DUMPI_ROLE_SENDRECV:
        return shape->message == NO_PARAM ? ACTION_MESSAGE : ACTION_MATCHED_RECEIVE;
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
        return ACTION_FINALIZE;
    default:
        return local_action(signature, shape);
    }
}

static form form_of(const dumpi_signature *signature) {
    form shape = {
        .makes_request = has_param(signature, DUMPI_KIND_REQUEST, DUMPI_PARAM_OUTPUT),
        .subject = scope_param(signature, false),
        .made = scope_param(signature, true),
        .request = first_of(signature, DUMPI_KIND_REQUEST),
        .index = first_of(signature, DUMPI_KIND_INDEX),
        .status = first_of(signature, DUMPI_KIND_STATUS),
        .message = first_of(signature, DUMPI_KIND_MESSAGE),
        .poll = signature->poll_param < 0 ? NO_PARAM : (uint8_t)signature->poll_param,
        .dest = first_of(signature, DUMPI_KIND_DEST),
        .source = first_of(signature, DUMPI_KIND_SOURCE),
        .send_tag = first_of(signature, DUMPI_KIND_TAG),
        .receive_tag = second_or_first_of(signature, DUMPI_KIND_TAG),
        .root = first_of(signature, DUMPI_KIND_ROOT),
        .target = first_of(signature, DUMPI_KIND_RANK),
        .op = first_of(signature, DUMPI_KIND_OP),
        .group = first_of(signature, DUMPI_KIND_GROUP),
        .partitions =
            signature->flags & DUMPI_SIGNATURE_PARTITIONED ? first_of(signature, DUMPI_KIND_INT) : NO_PARAM,
        .counts = {first_of(signature, DUMPI_KIND_COUNT), second_or_first_of(signature, DUMPI_KIND_COUNT)},
        .types = {first_of(signature, DUMPI_KIND_DATATYPE),
                  second_or_first_of(signature, DUMPI_KIND_DATATYPE)}};
    shape.action = (uint8_t)action_of(signature, &shape);
    return shape;
}

void forms_fill(form *forms) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature)
            forms[label] = form_of(signature);
    }
}
