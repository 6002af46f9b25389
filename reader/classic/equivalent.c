#include "classic/equivalent.h"

#include "codec/constants.h"
#include "codec/layout.h"
#include <string.h>

int signature_find(const dumpi_signature *signature, dumpi_kind kind, unsigned flags) {
    for (int i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == kind && (signature->params[i].flags & flags) == flags)
            return i;
    return -1;
}

static unsigned constructor_like(const dumpi_signature *newer) {
    if (signature_find(newer, DUMPI_KIND_WIN, DUMPI_PARAM_CREATES) >= 0)
        return DUMPI_CALL_Win_create;
    if (newer->pattern == DUMPI_PATTERN_COPY)
        return DUMPI_CALL_Comm_dup;
    if (newer->pattern == DUMPI_PATTERN_SUBSET)
        return DUMPI_CALL_Comm_create;
    /* A split can give any members of a parent in any order. */
    return newer->flags & DUMPI_SIGNATURE_COLLECTIVE ? DUMPI_CALL_Comm_split : DUMPI_CALL_Intercomm_create;
}

static unsigned function_like(const dumpi_signature *newer) {
    if (layout_of(newer->label % DUMPI_LABEL_LARGE))
        return newer->label % DUMPI_LABEL_LARGE;
    if (layout_of(newer->base_label))
        return newer->base_label;
    switch (newer->role) {
    case DUMPI_ROLE_INIT:
        return DUMPI_CALL_Init;
    case DUMPI_ROLE_FINALIZE:
        return DUMPI_CALL_Finalize;
    case DUMPI_ROLE_SEND:
        return DUMPI_CALL_Send_init;
    case DUMPI_ROLE_RECEIVE:
        return newer->flags & DUMPI_SIGNATURE_PERSISTENT    ? DUMPI_CALL_Recv_init
               : newer->flags & DUMPI_SIGNATURE_NONBLOCKING ? DUMPI_CALL_Irecv
                                                            : DUMPI_CALL_Recv;
    case DUMPI_ROLE_PROBE:
        return newer->flags & DUMPI_SIGNATURE_POLL ? DUMPI_CALL_Iprobe : DUMPI_CALL_Probe;
    case DUMPI_ROLE_CONSTRUCTOR:
        return constructor_like(newer);
    default:
        break;
    }
    if (newer->pattern == DUMPI_PATTERN_REDUCE_SCATTER)
        return DUMPI_CALL_Reduce_scatter;
    if (newer->pattern == DUMPI_PATTERN_BLOCKS)
        return DUMPI_CALL_Type_create_hindexed;
    if (signature_find(newer, DUMPI_KIND_GROUP, DUMPI_PARAM_CREATES) >= 0)
        return DUMPI_CALL_Comm_group;
    return DUMPI_LABEL_LIMIT;
}

/* Failing one of the same name: a handle in the same part, or the one number that a vector repeats. */
static bool serves_as(const dumpi_param *offered, const dumpi_param *wanted) {
    if (offered->kind != wanted->kind || offered->shape != DUMPI_SHAPE_SCALAR)
        return false;
    if (wanted->shape == DUMPI_SHAPE_VECTOR)
        return strstr(wanted->name, offered->name);
    return kind_info_of(wanted->kind)->form == FORM_HANDLE &&
           !((offered->flags ^ wanted->flags) & DUMPI_PARAM_OUTPUT);
}

static int8_t source_of(const dumpi_signature *newer, const dumpi_param *wanted) {
    int found = -1;
    for (int i = 0; i < newer->param_count; i++) {
        const dumpi_param *offered = &newer->params[i];
        if (offered->shape == wanted->shape && strcmp(offered->name, wanted->name) == 0)
            return (int8_t)i;
        if (found < 0 && serves_as(offered, wanted))
            found = i;
    }
    return (int8_t)found;
}

equivalent equivalent_of(const dumpi_signature *newer) {
    equivalent found = {.known = true, .label = (uint16_t)function_like(newer)};
    const dumpi_signature *classic = dumpi_signature_of(found.label);
    for (unsigned i = 0; classic && i < classic->param_count; i++)
        found.sources[i] = source_of(newer, &classic->params[i]);
    return found;
}
