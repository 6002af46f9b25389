#include "resolve/atlas/survey.h"

#include "codec/extension.h"
#include "container/format.h"
#include "trace/trace.h"

enum { IS_OPENED = 1 << 0, IS_CLASSIC = 1 << 1, HAS_CLOCK_SAMPLES = 1 << 2, IS_TOO_LONG = 1 << 3 };
enum { RANKS_REMEMBERED = 64, LONGEST_SURVEY = 1 << 19 };

typedef struct surveyor {
    buffer *out;
    dumpi_trace *trace;
    const call_meaning *meanings;
    uint32_t doubts;
    size_t most_length;
    /* Programs ask for their rank again and again, and the same answer tells nothing new. */
    struct told_rank {
        int64_t comm, rank;
    } told[RANKS_REMEMBERED];
} surveyor;

/* ---- Writing ---- */

static void put_definition(void *context, const dumpi_definition *definition) {
    const surveyor *on = context;
    buffer *out = on->out;
    bool is_wanted = survey_has_kind(definition->kind) && out->length <= on->most_length;
    uint8_t *at = is_wanted ? buffer_reserve(out, definition_bound(definition)) : NULL;
    if (at)
        out->length += (size_t)(definition_encode(at, definition, 0) - at);
}

static bool has_numbers(const dumpi_param *param) {
    return param->shape == DUMPI_SHAPE_VECTOR || param->shape == DUMPI_SHAPE_TRIPLES;
}

static void put_call(buffer *out, const dumpi_call *call, uint64_t number) {
    const dumpi_signature *signature = call->signature;
    uint32_t kept = 0;
    for (unsigned i = 0; i < signature->param_count; i++)
        kept |= (uint32_t)(call_has(call, i) && signature->params[i].shape <= DUMPI_SHAPE_TEXT) << i;
    buffer_u8(out, ENTRY_CALL);
    buffer_varint(out, number);
    buffer_varint(out, signature->label);
    buffer_signed(out, call->error_class);
    buffer_varint(out, kept);
    for (unsigned i = 0; i < signature->param_count; i++) {
        const dumpi_value *value = &call->args[i];
        if (!(kept >> i & 1))
            continue;
        if (signature->params[i].shape == DUMPI_SHAPE_TEXT)
            buffer_text(out, value->text);
        else
            buffer_signed(out, value->number);
        for (int64_t k = 0; has_numbers(&signature->params[i]) && k < value->number; k++)
            buffer_signed(out, value->numbers[k]);
    }
}

static void note_failure(surveyor *on, dumpi_result result) {
    on->out->failed |= result == DUMPI_ENOMEM;
    on->doubts |= result == DUMPI_ECUT ? DUMPI_DOUBT_ENDED : DUMPI_DOUBT_DAMAGED;
}

static bool tells_new_rank(surveyor *on, const dumpi_call *call, const call_meaning *meaning) {
    struct told_rank now = {call_number(call, meaning->subject, 0), call_number(call, meaning->target, -1)},
                     *before = &on->told[(uint64_t)now.comm % RANKS_REMEMBERED];
    bool is_new = now.comm != before->comm || now.rank != before->rank;
    *before = now;
    return is_new;
}

static bool bears_on_scopes(surveyor *on, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    const call_meaning *meaning = &on->meanings[signature->label];
    if (signature->role == DUMPI_ROLE_CONSTRUCTOR || signature->role == DUMPI_ROLE_DESTRUCTOR) {
        memset(on->told, 0, sizeof on->told);
        return true;
    }
    if (signature->label == DUMPI_CALL_Comm_rank)
        return tells_new_rank(on, call, meaning);
    return meaning->action == ACTION_GROUP || signature->label == DUMPI_CALL_Comm_set_name ||
           signature->label == DUMPI_CALL_Win_set_name;
}

static bool may_make_scopes(const dumpi_trace *trace) {
    for (unsigned label = 0; label < DECODER_CLASSIC_LABELS; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && (signature->role == DUMPI_ROLE_CONSTRUCTOR || label == DUMPI_CALL_Comm_set_name) &&
            dumpi_trace_calls_held(trace, label))
            return true;
    }
    return !trace->info.footer_called;
}

/* Once a rank of sst-dumpi has lost calls, nothing tells what its ids stand for. */
static void put_classic_calls(surveyor *on) {
    const dumpi_call *call;
    dumpi_result result;
    for (uint64_t number = 0; (result = dumpi_trace_next(on->trace, &call, NULL)) == DUMPI_OK; number++)
        if (bears_on_scopes(on, call))
            put_call(on->out, call, number);
    if (result != DUMPI_END)
        note_failure(on, result);
}

static void put_definitions_and_edges(surveyor *on) {
    dumpi_trace_on_definition(on->trace, put_definition, on);
    const dumpi_call *call;
    for (dumpi_result result;
         !on->out->failed && (result = dumpi_trace_next(on->trace, &call, NULL)) != DUMPI_END;)
        if (result)
            note_failure(on, result);
        else if (call->signature->label == DUMPI_CALL_Dist_graph_create)
            put_call(on->out, call, 0);
}

typedef struct definition_relay {
    dumpi_definition_handler handler;
    void *context;
    bool is_checkpoint;
} definition_relay;

/* In a checkpoint a parent's id may have passed to another communicator since. */
static void relay_definition(void *context, const dumpi_definition *definition) {
    const definition_relay *to = context;
    if (!survey_has_kind(definition->kind))
        return;
    dumpi_definition copy = *definition;
    if (to->is_checkpoint && copy.kind == DUMPI_KIND_COMM && copy.comm.parent > DUMPI_ID_COMM_SELF)
        copy.comm.parent = 0;
    to->handler(to->context, &copy);
}

bool survey_definitions(const dumpi_trace *trace, buffer *scratch, dumpi_definition_handler handler,
                        void *context, uint32_t *doubts) {
    for (size_t i = 0; trace->chunked && i < trace->chunks.count; i++) {
        if (packed_file_lacks_definitions(trace, i))
            continue;
        definition_relay to = {handler, context,
                               supply_place(&trace->chunks, i)->piece.flags & CHUNK_CHECKPOINT};
        dumpi_result result = walk_chunk_definitions(&trace->chunks, i, scratch, relay_definition, &to, NULL);
        if (result == DUMPI_ENOMEM)
            return false;
        *doubts |= result ? DUMPI_DOUBT_DAMAGED : 0;
    }
    return true;
}

/* The file of a running job would not be the same when it is read again. `flags_at` is where the head has its
 * flags. */
static void put_definitions(surveyor *on, size_t flags_at) {
    size_t start = on->out->length;
    buffer scratch = {0};
    if (!trace_may_be_running(on->trace))
        on->most_length = LONGEST_SURVEY;
    on->out->failed |= !survey_definitions(on->trace, &scratch, put_definition, on, &on->doubts);
    buffer_free(&scratch);
    if (!on->out->failed && on->out->length > on->most_length) {
        on->out->length = start;
        on->out->bytes[flags_at] |= IS_TOO_LONG;
    }
}

static bool lacks_wall_times(dumpi_trace *trace) {
    const dumpi_call *call;
    bool lacks = dumpi_trace_next(trace, &call, NULL) == DUMPI_OK && !(call->mask & DUMPI_HAS_WALL_TIME);
    dumpi_trace_rewind(trace);
    return lacks;
}

static void put_trace(surveyor *on) {
    const dumpi_trace_info *info = &on->trace->info;
    bool is_classic = info->flags & DUMPI_TRACE_CLASSIC_VALUES;
    label_set held = {0};
    size_t flags_at = on->out->length;
    losses_note_held(on->trace, &held);
    buffer_u8(on->out,
              IS_OPENED | (is_classic ? IS_CLASSIC : 0) | (info->clock_sample_count ? HAS_CLOCK_SAMPLES : 0));
    buffer_text(on->out, info->host);
    for (size_t i = 0; i < COUNT_OF(held.bits); i++)
        buffer_varint(on->out, held.bits[i]);
    losses lost = losses_of(on->trace, on->meanings, &held);
    on->doubts = lost.all | lost.guesses | (lacks_wall_times(on->trace) ? DUMPI_DOUBT_CLOCKS : 0);
    if (is_classic && may_make_scopes(on->trace))
        put_classic_calls(on);
    else if (!is_classic && lost.may_use_neighbours && !(lost.all & DUMPI_DOUBT_DROPPED) &&
             dumpi_trace_calls_held(on->trace, DUMPI_CALL_Dist_graph_create))
        put_definitions_and_edges(on);
    else if (!is_classic)
        put_definitions(on, flags_at);
}

bool survey_write(buffer *out, const dumpi_run *run, uint32_t world, const call_meaning *meanings) {
    surveyor on = {.out = out, .meanings = meanings, .doubts = DUMPI_DOUBT_ABSENT, .most_length = SIZE_MAX};
    buffer_u32(out, world);
    size_t doubts_at = out->length;
    buffer_u32(out, 0);
    dumpi_result result = dumpi_run_open_rank(run, world, DUMPI_VIEW_TRUE, &on.trace, NULL);
    if (result == DUMPI_OK)
        put_trace(&on);
    else
        buffer_u8(out, 0);
    dumpi_trace_close(on.trace);
    if (result == DUMPI_ENOMEM || out->failed)
        return false;
    put_u32(out->bytes + doubts_at, on.doubts);
    return true;
}

/* ---- Reading ---- */

survey_head survey_read_head(cursor *in) {
    survey_head head = {.world = cursor_u32(in)};
    head.doubts = cursor_u32(in);
    uint8_t flags = cursor_u8(in);
    if (!(flags & IS_OPENED))
        return head;
    head.is_classic = flags & IS_CLASSIC;
    head.is_too_long = flags & IS_TOO_LONG;
    head.has_clock_samples = flags & HAS_CLOCK_SAMPLES;
    head.host = cursor_text(in, NULL);
    for (size_t i = 0; i < COUNT_OF(head.held.bits); i++)
        head.held.bits[i] = cursor_varint(in);
    return head;
}

static void take_argument(memory_pool *memory, survey_reader *from, const dumpi_param *param,
                          dumpi_value *value) {
    if (param->shape == DUMPI_SHAPE_TEXT) {
        size_t length;
        value->text = cursor_text(&from->in, &length);
        value->number = (int64_t)length;
        return;
    }
    value->number = cursor_signed(&from->in);
    from->in.overrun |= has_numbers(param) && (uint64_t)value->number > cursor_left(&from->in);
    for (int64_t i = 0; has_numbers(param) && !from->in.overrun && i < value->number; i++)
        *POOL_ARRAY_ADD(memory, from->numbers) = cursor_signed(&from->in);
}

static bool take_call(memory_pool *memory, survey_reader *from) {
    cursor *in = &from->in;
    from->call_number = cursor_varint(in);
    const dumpi_signature *signature = signature_of_label((int64_t)cursor_varint(in));
    if (!signature)
        return false;
    from->call = (dumpi_call){.signature = signature, .args = from->args};
    from->call.error_class = (int32_t)cursor_signed(in);
    from->call.present = (uint32_t)cursor_varint(in);
    size_t firsts[DUMPI_MAX_ARGS];
    from->numbers.count = 0;
    for (unsigned i = 0; i < signature->param_count; i++) {
        firsts[i] = from->numbers.count;
        from->args[i] = (dumpi_value){0};
        if (call_has(&from->call, i))
            take_argument(memory, from, &signature->params[i], &from->args[i]);
    }
    /* The list may have moved while it grew. */
    for (unsigned i = 0; i < signature->param_count; i++)
        if (has_numbers(&signature->params[i]) && from->numbers.items)
            from->args[i].numbers = from->numbers.items + firsts[i];
    return !in->overrun;
}

bool survey_next(memory_pool *memory, survey_reader *from) {
    if (!cursor_left(&from->in))
        return false;
    from->is_call = *from->in.at == ENTRY_CALL;
    if (from->is_call)
        return cursor_take(&from->in, 1) && take_call(memory, from);
    entry found;
    return entry_next(&from->in, &found) && definition_decode(found.payload, &from->definition);
}
