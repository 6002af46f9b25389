#include "codec/tables.h"

#include <string.h>
#include <strings.h>

const dumpi_signature *dumpi_signature_of(unsigned label) {
    return label < DUMPI_LABEL_LIMIT ? signature_table[label] : NULL;
}

static const char *without_prefix(const char *name) {
    return strncasecmp(name, "MPI_", 4) == 0 ? name + 4 : name;
}

const dumpi_signature *dumpi_signature_named(const char *name) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = signature_table[label];
        if (signature && strcasecmp(without_prefix(signature->name), without_prefix(name)) == 0)
            return signature;
    }
    return NULL;
}

const dumpi_value *dumpi_call_arg(const dumpi_call *call, const char *name) {
    for (unsigned i = 0; i < call->signature->param_count; i++)
        if ((call->present >> i & 1) && strcmp(call->signature->params[i].name, name) == 0)
            return &call->args[i];
    return NULL;
}

const dumpi_value *dumpi_call_arg_of_kind(const dumpi_call *call, dumpi_kind kind, unsigned nth) {
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        const dumpi_param *param = &call->signature->params[i];
        if (param->kind == kind && !(param->flags & DUMPI_PARAM_HIDDEN) && nth-- == 0)
            return call->present >> i & 1 ? &call->args[i] : NULL;
    }
    return NULL;
}

const layout *layout_of(unsigned label) {
    return label < CLASSIC_END_OF_STREAM ? layout_table[label] : NULL;
}

const kind_info *kind_info_of(dumpi_kind kind) {
    return (unsigned)kind < DUMPI_KIND_LIMIT ? &kind_table[kind] : NULL;
}

const constant *constant_of(dumpi_kind kind, int64_t value) {
    const kind_info *info = kind_info_of(kind);
    for (size_t i = 0; info && i < info->constant_count; i++)
        if (info->constants[i].value == value)
            return &info->constants[i];
    return NULL;
}
