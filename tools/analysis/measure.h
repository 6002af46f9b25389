/* What all analyses ask of a call, and arithmetic that no file can make overflow. */
#ifndef DUMPI_ANALYSIS_MEASURE_H
#define DUMPI_ANALYSIS_MEASURE_H

#include <dumpi/resolve.h>
#include <string.h>

/* Wraps, so that the order of additions never matters. */
static inline void add_to(int64_t *sum, int64_t more) {
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)more);
}

static inline int64_t difference(int64_t minuend, int64_t subtrahend) {
    return (int64_t)((uint64_t)minuend - (uint64_t)subtrahend);
}

/* Never negative. */
static inline int64_t span_of(int64_t from, int64_t to) {
    int64_t length = difference(to, from);
    return length > 0 ? length : 0;
}

static inline int64_t lesser(int64_t left, int64_t right) {
    return left < right ? left : right;
}

static inline int64_t greater(int64_t left, int64_t right) {
    return left > right ? left : right;
}

/* A record that begins or ends a region, and is no MPI call. */
static inline bool is_mark(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_ENTER || signature->role == DUMPI_ROLE_EXIT;
}

/* The name of an annotation, which is a moment and no region; NULL if the key is something else's. */
static inline const char *annotation_of(const dumpi_trace *trace, uint64_t key) {
    static const char prefix[] = "ANNOTATION: ";
    const char *name = dumpi_trace_function_name(trace, key);
    return name && strncmp(name, prefix, strlen(prefix)) == 0 ? name : NULL;
}

static inline bool is_setup(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_INIT || signature->role == DUMPI_ROLE_FINALIZE;
}

static inline bool is_empty_poll(const dumpi_call *call) {
    int8_t param = call->signature->poll_param;
    return param >= 0 && call->present >> param & 1 && !call->args[param].number;
}

static inline bool is_point_to_point(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_SEND || signature->role == DUMPI_ROLE_RECEIVE ||
           signature->role == DUMPI_ROLE_SENDRECV;
}

static inline bool moves_data_among_all(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_COLLECTIVE || signature->role == DUMPI_ROLE_NEIGHBOR;
}

static inline bool has_vector(const dumpi_signature *signature) {
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].shape == DUMPI_SHAPE_VECTOR)
            return true;
    return false;
}

/* Whether `call`, which posted `op`, moved data, but lacks the arguments that say what and where. Imported
 * traces have such calls. */
static inline bool is_opaque(const dumpi_operation *op, const dumpi_call *call) {
    return op->kind == DUMPI_OPERATION_LOCAL && op->peer != DUMPI_RANK_NULL && !call->error_class &&
           (is_point_to_point(call->signature) || call->signature->role == DUMPI_ROLE_TRANSFER);
}

#endif
