/* What all analyses ask of a call, and arithmetic that no file can make overflow. */
#ifndef DUMPI_LIB_MEASURE_H
#define DUMPI_LIB_MEASURE_H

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

/* Cut to a range in which it cannot overflow. */
static inline int64_t whole_ns_of(double ns) {
    return ns <= -0x1p62 ? -(INT64_C(1) << 62) : ns < 0x1p62 ? (int64_t)ns : INT64_C(1) << 62;
}

/* For a share from 0 to 1. */
static inline int64_t share_of(int64_t amount, double share) {
    return share >= 1 ? amount : (int64_t)((double)amount / 2 * share) * 2;
}

/* The part of `amount` that falls to `part_ns` of `whole_ns`. */
static inline int64_t prorated(int64_t amount, int64_t part_ns, int64_t whole_ns) {
    return part_ns >= whole_ns ? amount : share_of(amount, (double)part_ns / (double)whole_ns);
}

/* The selected times, with INT64_MIN or INT64_MAX for an open end. */
typedef struct time_window {
    int64_t from_ns, to_ns;
} time_window;

static inline int64_t span_within(time_window window, int64_t from_ns, int64_t to_ns) {
    from_ns = greater(from_ns, window.from_ns);
    to_ns = lesser(to_ns, window.to_ns);
    return from_ns < to_ns ? span_of(from_ns, to_ns) : 0;
}

/* Of an amount that is spread evenly from `from_ns` to `to_ns`. */
static inline int64_t part_within_window(time_window window, int64_t amount, int64_t from_ns, int64_t to_ns) {
    return prorated(amount, span_within(window, from_ns, to_ns), span_of(from_ns, to_ns));
}

/* 0 if it is unknown. */
static inline int64_t call_off_cpu_ns(const dumpi_call *call) {
    return call->mask & DUMPI_HAS_CPU_TIME
               ? span_of(span_of(call->cpu_start_ns, call->cpu_end_ns), span_of(call->start_ns, call->end_ns))
               : 0;
}

/* A record that begins or ends a region, and is no MPI call. */
static inline bool is_region_edge(const dumpi_signature *signature) {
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

static inline int64_t between_polls(const dumpi_polling *polling) {
    int64_t ns = polling->idle_ns;
    add_to(&ns, polling->doubtful_ns);
    return ns;
}

/* Time between failed polls. */
typedef struct polling_sums {
    int64_t all_ns;
    int64_t doubtful_ns, flush_ns; /* the parts that may be work, and that are the tracer's */
} polling_sums;

static inline void polling_add(polling_sums *sums, polling_sums more) {
    add_to(&sums->all_ns, more.all_ns);
    add_to(&sums->doubtful_ns, more.doubtful_ns);
    add_to(&sums->flush_ns, more.flush_ns);
}

static inline polling_sums polling_within(time_window window, const dumpi_polling *polling) {
    int64_t from_ns = polling->start_ns, to_ns = polling->end_ns;
    return (polling_sums){part_within_window(window, between_polls(polling), from_ns, to_ns),
                          part_within_window(window, polling->doubtful_ns, from_ns, to_ns),
                          part_within_window(window, polling->flush_ns, from_ns, to_ns)};
}

static inline bool is_point_to_point(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_SEND || signature->role == DUMPI_ROLE_RECEIVE ||
           signature->role == DUMPI_ROLE_SENDRECV;
}

static inline bool moves_data_among_all(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_COLLECTIVE || signature->role == DUMPI_ROLE_NEIGHBOR;
}

/* A collective among one rank has buffers, but nothing goes anywhere. */
static inline bool is_solitary(const dumpi_operation *op) {
    return op->kind == DUMPI_OPERATION_COLLECTIVE && op->scope && op->scope->sizes[0] == 1 &&
           !op->scope->sizes[1] && op->origin->role == DUMPI_ROLE_COLLECTIVE;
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
