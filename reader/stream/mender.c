#include "stream/mender.h"

#include "stream/clock.h"

/* What sst-dumpi stores unmapped under MPICH, and for a set of flags that it cannot express. */
enum { MPICH_PROC_NULL = -1, MPICH_ROOT = -3, MPICH_DEFAULT_DARG = -49767, DEFAULT_DARG = -1 };
enum { UNKNOWN_AMODE = 0, UNKNOWN_ASSERT = 255 };

/* Threads' records may be out of order, but not by this much. */
#define DISORDER_NS (600 * NS_PER_SECOND)

static bool is_doubtful(const dumpi_param *param) {
    switch (param->kind) {
    case DUMPI_KIND_DEST:
    case DUMPI_KIND_RANK:
    case DUMPI_KIND_ROOT:
    case DUMPI_KIND_DARG:
    case DUMPI_KIND_AMODE:
    case DUMPI_KIND_ASSERT:
    case DUMPI_KIND_STATUS:
        return true;
    case DUMPI_KIND_SOURCE: /* only as a result can -1 not be the wildcard */
        return param->flags & DUMPI_PARAM_OUTPUT;
    default:
        return param->flags & DUMPI_PARAM_SUSPECT;
    }
}

static void add_suspect(suspects *found, const dumpi_param *param, uint8_t index) {
    bool by_sign = param->shape == DUMPI_SHAPE_SCALAR && param->kind != DUMPI_KIND_AMODE &&
                   param->kind != DUMPI_KIND_ASSERT && !(param->flags & DUMPI_PARAM_SUSPECT);
    found->doubtful |= 1U << index;
    if (param->kind == DUMPI_KIND_STATUS && found->status == MENDER_NO_PARAM)
        found->status = index;
    else if (by_sign && found->scalar == MENDER_NO_PARAM)
        found->scalar = index;
    else
        found->others = true;
}

void mender_init(mender *mend) {
    for (unsigned label = 0; label < DECODER_CLASSIC_LABELS; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        mend->labels[label] = (suspects){.scalar = MENDER_NO_PARAM, .status = MENDER_NO_PARAM};
        for (uint8_t i = 0; signature && i < signature->param_count; i++)
            if (is_doubtful(&signature->params[i]))
                add_suspect(&mend->labels[label], &signature->params[i], i);
    }
    mender_rewind(mend);
}

void mender_rewind(mender *mend) {
    mend->cpu = mend->wall = (unwrapper){0};
}

static void unwrap(unwrapper *clock, known_second *second, int64_t *start_ns, int64_t *end_ns) {
    int64_t shift = clock->shift_ns;
    int64_t step = time_since(time_plus(*end_ns, shift), clock->latest_ns);
    if (step < -DISORDER_NS && clock->started)
        shift = clock->shift_ns = time_plus(shift, ERA_NS);
    else if (step > ERA_NS - DISORDER_NS && shift)
        shift = time_since(shift, ERA_NS); /* a straggler from before the wrap */
    bool straddles = time_since(*start_ns, *end_ns) > DISORDER_NS;
    *start_ns = time_plus(*start_ns, straddles ? time_since(shift, ERA_NS) : shift);
    *end_ns = time_plus(*end_ns, shift);
    clock->latest_ns = shift == clock->shift_ns ? *end_ns : clock->latest_ns;
    clock->started = true;
    second->start_ns = time_plus(second->start_ns, shift);
}

void mender_unwrap(mender *mend, decoder *dec) {
    dumpi_call *call = &dec->call;
    if (call->mask & DUMPI_HAS_CPU_TIME)
        unwrap(&mend->cpu, &dec->cpu_second, &call->cpu_start_ns, &call->cpu_end_ns);
    if (call->mask & DUMPI_HAS_WALL_TIME)
        unwrap(&mend->wall, &dec->wall_second, &call->start_ns, &call->end_ns);
}

static int64_t mended_number(dumpi_kind kind, int64_t number) {
    if (kind == DUMPI_KIND_DARG)
        return number == MPICH_DEFAULT_DARG ? DEFAULT_DARG : number;
    if (kind == DUMPI_KIND_ROOT && number == MPICH_ROOT)
        return DUMPI_RANK_ROOT;
    return number == MPICH_PROC_NULL ? DUMPI_RANK_NULL : number;
}

/* False if the value says nothing. Vectors lie in the decoder's own memory. */
static bool mend_value(const dumpi_param *param, dumpi_value *value) {
    if (param->flags & DUMPI_PARAM_SUSPECT)
        return false;
    if (param->kind == DUMPI_KIND_STATUS) {
        mender_clear_errors(value);
    } else if (param->kind == DUMPI_KIND_AMODE || param->kind == DUMPI_KIND_ASSERT) {
        return value->number != (param->kind == DUMPI_KIND_AMODE ? UNKNOWN_AMODE : UNKNOWN_ASSERT);
    } else if (param->shape == DUMPI_SHAPE_SCALAR) {
        value->number = mended_number(param->kind, value->number);
    } else if (param->shape == DUMPI_SHAPE_VECTOR) {
        for (int64_t i = 0; i < value->number; i++)
            ((int64_t *)value->numbers)[i] = mended_number(param->kind, value->numbers[i]);
    }
    return true;
}

void mender_mend_each(const mender *mend, decoder *dec) {
    dumpi_call *call = &dec->call;
    for (uint32_t left = mend->labels[call->signature->label].doubtful & call->present; left;
         left &= left - 1) {
        int i = __builtin_ctz(left);
        if (!mend_value(&call->signature->params[i], &dec->args[i]))
            call->present &= ~(1U << i);
    }
}
