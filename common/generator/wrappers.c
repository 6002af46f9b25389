/* Emits trace_X for each call: it records the call around `real`, whichever entry point it came through. */
#include "emit.h"

#include <string.h>

static bool has_param(const call *described, bool (*test)(const param *)) {
    for (int i = 0; i < described->param_count; i++)
        if (test(&described->params[i]))
            return true;
    return false;
}

static bool frees_request(const param *source) {
    return source->direction == DIRECTION_FREE && kind_is(source->kind, "request");
}

static bool frees_object(const param *source) {
    return source->direction == DIRECTION_FREE && kind_is_object(source->kind);
}

static bool returns_statuses(const param *source) {
    return same(source->shape, "STATUSES");
}

static bool changes_tables(const param *source) {
    bool handle = source->kind && line_has(source->kind->stored->source, "handle");
    return source->direction == DIRECTION_CALLBACK ||
           (handle && (source->direction == DIRECTION_OUT || source->direction == DIRECTION_FREE));
}

/* Such a call is followed even while it is filtered out, so that the other calls can be understood. */
static bool has_effects(const call *described) {
    return has_param(described, changes_tables) || described->before || described->returned ||
           described->then || described->after;
}

static void emit_hook(const call *described, const char *condition, const char *hook) {
    if (hook)
        emit("    if (%s)\n        %s;\n", condition, expression_in_c(described, described->source, hook));
}

static void emit_captures(const mpi_names *mpi, const call *described, bool outputs) {
    for (int i = 0; i < described->slot_count; i++)
        if (slot_is_output(&described->slots[i]) == outputs)
            emit_capture(mpi, described, i);
}

/* The only arguments that MPI gets changed: statuses that the program ignores, and callbacks. */
static void emit_substitutions(const call *described) {
    for (const param *source = described->params; source < described->params + described->param_count;
         source++) {
        const char *name = source->name;
        if (source->direction == DIRECTION_CALLBACK)
            emit("    %s = (__typeof__(%s))callback_wrap((any_function *)%s, %s);\n", name, name, name,
                 strstr(source->type_name, "andler_function") ? "true" : "false");
        else if (source->direction == DIRECTION_OUT && kind_is(source->kind, "status"))
            emit("    %s = status_room(self, %s, %s, %s);\n", name, name,
                 source->length ? "MPI_STATUSES_IGNORE" : "MPI_STATUS_IGNORE",
                 line_option(source->source, "room", "1"));
    }
}

static void emit_outputs(const mpi_names *mpi, const call *described) {
    emit("    if (LIKELY(self->call.code == MPI_SUCCESS)%s) {\n",
         has_param(described, returns_statuses)
             ? " || error_class_of(self->call.code) == DUMPI_ERROR_IN_STATUS"
             : "");
    emit_captures(mpi, described, true);
    emit_hook(described, "true", described->then);
    emit("    }\n");
    for (int i = 0; i < described->slot_count; i++) {
        const char *deduced = line_option(described->slots[i].param->source, "onerror", NULL);
        if (deduced)
            emit("    if (self->call.code != MPI_SUCCESS && (args[%d].number = %s) >= 0)\n"
                 "        present |= 1u << %d;\n",
                 i, deduced, i);
    }
}

static void emit_collective_count(const call *described) {
    for (const param *source = described->params; source < described->params + described->param_count;
         source++) {
        const kind *type = source->kind;
        if (source->direction == DIRECTION_IN &&
            (kind_is(type, "comm") || kind_is(type, "win") || kind_is(type, "file"))) {
            emit("    object_count_collective(self, DUMPI_KIND_%s, HANDLE(%s));\n", upper_case(type->name),
                 source->name);
            return;
        }
    }
}

/* Calls that a program may make in its inner loops have a second, quick wrapper for the usual case. */
bool call_is_quick(const call *described) {
    static const char *const roles[] = {"send",  "receive",    "sendrecv", "probe",    "completion",
                                        "start", "collective", "neighbor", "transfer", "epoch"};
    bool communicates = false;
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        communicates |= same(described->role, roles[i]) && !call_has(described, "persistent");
    return communicates || line_has(described->source, "hot") || call_has(described, "warm");
}

static bool has_special(const param *source) {
    return line_option(source->source, "or", NULL) != NULL;
}

/* A quick wrapper works on local values, whose ranges the compiler knows. */
static void emit_copy_to_frame(const call *described, bool outputs) {
    for (int i = 0; i < described->slot_count; i++) {
        const slot *value = &described->slots[i];
        const char *member = value->use == SLOT_SPECIAL || param_is_scalar(value->param) ? ".number" : "";
        if (slot_is_output(value) == outputs)
            emit("    frame->args[%d]%s = args[%d]%s;\n", i, member, i, member);
    }
}

static const char *shapes_of(const call *described) {
    return text_of("(arg_shapes){DUMPI_CALL_%s, %d, %u}", described->name, described->slot_count,
                   call_sequences(described));
}

static bool has_role(const call *described, const char *roles) {
    return described->role && strstr(roles, text_of(" %s ", described->role));
}

/* A bit for each input; with `for_traffic`, only for those that can bear on its bytes and peers. */
static unsigned inputs_of(const call *described, bool for_traffic) {
    unsigned bits = 0;
    for (int i = 0; i < described->slot_count; i++) {
        const slot *value = &described->slots[i];
        bool is_beside_traffic = kind_is(value->param->kind, "tag") || kind_is(value->param->kind, "address");
        bits |= (slot_is_output(value) || (for_traffic && is_beside_traffic) ? 0u : 1u) << i;
    }
    return bits;
}

static bool sends(const call *described) {
    return has_role(described, " send sendrecv collective neighbor transfer ");
}

static void emit_push(const call *described) {
    if (!sends(described) && !has_role(described, " start ")) {
        emit("    recording_push(self);\n");
        return;
    }
    emit("    if (recording_keeps_totals(self)) {\n");
    if (call_sequences(described) & inputs_of(described, false) || !sends(described))
        emit("        recording_begin_traffic(self);\n");
    else
        emit("        traffic_begin_quickly(self, %s, args, present & %u, %s);\n", shapes_of(described),
             inputs_of(described, true), has_role(described, " transfer ") ? "true" : "false");
    emit("        recording_push(self);\n        recording_settle_totals(self);\n    } else {\n        "
         "recording_push(self);\n    }\n");
}

static int slot_of_kind(const call *described, const char *kind_name) {
    for (int i = 0; i < described->slot_count; i++)
        if (described->slots[i].use == SLOT_VALUE && kind_is(described->slots[i].param->kind, kind_name))
            return i;
    return -1;
}

/* The bytes that the call has received, as C; -1 stands for those that take the general way. */
static const char *received_by(const call *described, const char *found_nothing) {
    int status = slot_of_kind(described, "status"), index = slot_of_kind(described, "index");
    if (has_role(described, " completion "))
        return text_of("%s || (present >> %d & 1 && traffic_complete_quickly(self, &args[%d], %s)) ? 0 : -1",
                       found_nothing, status, status,
                       index < 0 ? "NULL" : described->slots[index].param->name);
    if (call_has(described, "nonblocking"))
        return "0";
    if (has_role(described, " receive sendrecv "))
        return text_of("traffic_of_status(&args[%d], present >> %d & 1)", status, status);
    if (has_role(described, " collective neighbor transfer "))
        return "self->call.due";
    return has_role(described, " io ") || has_param(described, frees_request) ? "-1" : "0";
}

static void emit_sum(const call *described, const char *found_nothing) {
    emit("    const bool is_summed = recording_keeps_totals(self);\n    bool is_kept = false;\n    total "
         "*row = NULL;\n    if "
         "(is_summed) {\n"
         "        row = recording_is_usual(self) ? summing_quick_row(self, DUMPI_CALL_%s, end, %s) : "
         "NULL;\n"
         "        int64_t received = !row ? -1 : %s;\n"
         "        if (LIKELY(received >= 0)) {\n"
         "            summing_add_quickly(self, row, end, %s, received, %s);\n        } else {\n",
         described->name, found_nothing, received_by(described, found_nothing), found_nothing,
         has_role(described, " completion ") ? found_nothing : "true");
    emit_copy_to_frame(described, true);
    emit("            recording_sum_after_all(self, present, end);\n        }\n"
         "        is_kept = recording_ends_as_total(self, DUMPI_CALL_%s);\n    }\n",
         described->name);
}

/* See recorder/repeat.h. */
static bool may_repeat(const call *described) {
    return line_option(described->source, "poll", NULL) && line_has(described->source, "hot");
}

static const param *statuses_of(const call *described) {
    return described->slots[slot_of_kind(described, "status")].param;
}

static void emit_expectation(const call *described, const char *found_nothing) {
    emit("    if (is_kept && %s && !(~present & %u) && recording_is_usual(self) && repeat_expect(self, row)) "
         "{\n",
         found_nothing, inputs_of(described, false));
    for (int i = 0; i < described->param_count; i++) {
        const param *source = &described->params[i];
        if (param_is_argument(source))
            emit("        self->repeat.arguments[%d] = HANDLE(%s);\n", i,
                 source == statuses_of(described) ? "given_statuses" : source->name);
    }
    emit("        self->repeat.statuses = %s;\n    }\n", statuses_of(described)->name);
}

static void emit_quick_commit(const call *described, int poll) {
    const char *found_nothing = poll >= 0 ? text_of("(RECORDED(%d) == 0)", poll) : "false";
    bool is_classic = call_is_classic(described), reads_clock = same(described->name, "Wtime");
    emit_sum(described, found_nothing);
    if (poll >= 0 || reads_clock)
        emit("    is_kept = is_kept || (%s && recording_folds_quickly(self, %s, args, present & %u, end));\n",
             reads_clock ? "true" : found_nothing, shapes_of(described), inputs_of(described, false));
    emit("    if (!is_kept && !recording_commit_%squickly(self, %s, args, present, end, %s",
         is_classic ? "" : "entry_", shapes_of(described), found_nothing);
    if (is_classic)
        emit(", &layout_%s, %s", described->name, has_param(described, has_special) ? "true" : "false");
    emit(")) {\n");
    emit_copy_to_frame(described, true);
    emit("    recording_commit_after_all(self, present, end);\n    }\n");
    emit("    if (is_summed && !is_kept)\n        recording_settle_totals(self);\n");
    if (may_repeat(described))
        emit_expectation(described, found_nothing);
}

static void emit_commit(const call *described, bool quick) {
    int poll = call_slot_named(described, line_option(described->source, "poll", NULL));
    if (poll >= 0)
        emit("    if (recording_is_idle_poll(self, DUMPI_CALL_%s, RECORDED(%d))%s) {\n"
             "        recording_discard(self);\n    } else {\n",
             described->name, poll,
             has_param(described, frees_request) ? " && first_request_freed(self) < 0" : "");
    if (quick)
        emit_quick_commit(described, poll);
    else
        emit("    recording_commit(self, present);\n");
    if (poll >= 0)
        emit("    }\n");
    if (has_param(described, frees_request))
        emit("    requests_release(self);\n");
    if (has_param(described, frees_object))
        emit("    object_release(self);\n");
    if (call_has(described, "collective"))
        emit_collective_count(described);
    emit_hook(described, "self->call.code == MPI_SUCCESS", described->after);
}

static void emit_real_call(const call *described, bool quick) {
    emit("    gate_hand_over(self);\n");
    emit("    %s outcome = real(%s);\n", call_return_type(described), call_arguments(described, NULL));
    emit("    if (!gate_take_back(self, origin%sstack))\n        return outcome;\n", quick ? "." : "->");
}

/* A wrapper that is not inlined takes the origin by address: copying it just after it was built would stall.
 */
static const char *wrapper_head(const call *described, const char *prefix) {
    const char *last = text_of("function_%s *real, %s", described->name,
                               same(prefix, "inline") ? "call_origin origin" : "const call_origin *origin");
    return text_of("%s %s_%s(%s)", call_return_type(described), prefix, described->name,
                   call_parameters(described, last));
}

static const char *entering_of(const call *described) {
    if (call_has(described, "persistent") &&
        (call_has(described, "collective") || call_has(described, "partitioned")))
        return "wrapper_enter_regardless";
    return call_has(described, "helper") ? "wrapper_enter_unless_query" : "wrapper_enter";
}

static void emit_general_entry(const call *described) {
    const char *name = described->name;
    emit("%s {\n", wrapper_head(described, "trace"));
    emit("    recording *self = %s(DUMPI_CALL_%s, origin);\n", entering_of(described), name);
    emit("    if (!self)\n        return real(%s);\n", call_arguments(described, NULL));
    if (has_effects(described))
        return;
    emit("    if (self->call.muted) {\n");
    emit_real_call(described, false);
    emit("    recording_skip(self, DUMPI_CALL_%s);\n    return outcome;\n    }\n", name);
}

static const char *conclusion_head(const call *described) {
    return text_of("void conclude_%s(%s)", described->name,
                   call_parameters(described, "recording *self, moment end"));
}

/* The general steps, for a repeated poll that has not simply failed again. */
static void emit_conclusion(const mpi_names *mpi, const call *described) {
    emit("%s {\n", conclusion_head(described));
    for (int i = 0; i < described->param_count; i++)
        if (param_is_argument(&described->params[i]))
            emit("    (void)%s;\n", described->params[i].name);
    emit("    repeat_give_up(self, end);\n    dumpi_value *args = self->call.frame->args;\n"
         "    uint32_t present = self->call.frame->present & %u;\n",
         inputs_of(described, false));
    emit_outputs(mpi, described);
    emit_commit(described, false);
    emit("}\n\n");
}

static void emit_repetition(const call *described) {
    const char *name = described->name, *statuses = statuses_of(described)->name;
    const char *result = line_option(described->source, "poll", NULL);
    emit("    MPI_Status *const given_statuses = %s;\n", statuses);
    emit("    if (EVEN_ODDS(self->repeat.is_expected) && SURELY(self->call.frame->label == DUMPI_CALL_%s)",
         name);
    for (int i = 0; i < described->param_count; i++)
        if (param_is_argument(&described->params[i]))
            emit(" &&\n        SURELY(self->repeat.arguments[%d] == HANDLE(%s))", i,
                 described->params[i].name);
    int requests = slot_of_kind(described, "request");
    const param *handles = requests < 0 ? NULL : described->slots[requests].param;
    if (handles)
        emit(" &&\n        SURELY(requests_are_same(self, %s, %s))", handles->name,
             handles->length ? handles->length : "1");
    emit(" && SURELY(repeat_start(self, origin))) {\n    %s = self->repeat.statuses;\n", statuses);
    emit_real_call(described, true);
    emit("    moment end = recording_stop_quickly(self, outcome);\n"
         "    if (!(SURELY(!outcome) && SURELY(!*%s) && SURELY(repeat_commit(self, DUMPI_CALL_%s, end))))\n  "
         "      "
         "conclude_%s(%s);\n",
         result, name, name, call_arguments(described, "self, end"));
    emit("    recording_leave_quickly(self);\n    return outcome;\n    }\n    self->repeat.is_expected = "
         "false;\n");
}

static void emit_quick_entry(const call *described) {
    const char *name = described->name;
    emit("SPECIALIZED %s {\n", wrapper_head(described, "inline"));
    emit("    if (UNLIKELY(!recording_may_hurry(origin)%s%s))\n",
         call_has(described, "helper") ? " || !site_is_known_as_own(this_thread.self, origin.site)" : "",
         has_effects(described) ? text_of(" || recording_is_disabled(DUMPI_CALL_%s)", name) : "");
    emit("        return trace_%s(%s);\n", name, call_arguments(described, "real, &COPY_OF_ORIGIN(origin)"));
    emit("    recording *self = recording_enter_quickly(origin);\n");
    if (!has_effects(described)) {
        emit("    if (UNLIKELY(recording_is_disabled(DUMPI_CALL_%s))) {\n    self->call.muted = true;\n",
             name);
        emit_real_call(described, true);
        emit("    stage_count(&self->staged, DUMPI_CALL_%s, 1);\n", name);
        emit("    recording_leave(self);\n    return outcome;\n    }\n");
    }
    if (may_repeat(described))
        emit_repetition(described);
}

static void emit_wrapper(const mpi_names *mpi, const call *described, bool quick) {
    const char *pace = quick ? "_quickly" : "";
    (quick ? emit_quick_entry : emit_general_entry)(described);
    if (quick)
        emit("    record *frame = self->call.frame;\n    dumpi_value args[%d] = {{0}};\n",
             described->slot_count + 1);
    else if (described->slot_count > 0)
        emit("    dumpi_value *args = self->call.frame->args;\n");
    emit("    uint32_t present = 0;\n");
    emit_captures(mpi, described, false);
    emit_substitutions(described);
    if (quick)
        emit_copy_to_frame(described, false);
    emit("    recording_start%s(self, %sDUMPI_CALL_%s, present);\n", pace, quick ? "frame, origin, " : "",
         described->name);
    if (quick)
        emit_push(described);
    emit_hook(described, "true", described->before);
    if (call_has(described, "early")) {
        emit("    recording_stop(self, MPI_SUCCESS);\n");
        emit_commit(described, quick);
        emit_real_call(described, quick);
    } else {
        emit_real_call(described, quick);
        emit_hook(described, "outcome == MPI_SUCCESS", described->returned);
        emit("    %srecording_stop%s(self, %s);\n", quick ? "moment end = " : "", pace,
             same(call_return_type(described), "int") ? "outcome" : "MPI_SUCCESS");
        emit_outputs(mpi, described);
        emit_commit(described, quick);
    }
    emit("    recording_leave%s(self);\n    return outcome;\n}\n\n", pace);
    if (!quick && may_repeat(described))
        emit_conclusion(mpi, described);
}

static void emit_declarations(const schema *all, const mpi_names *mpi, const char *directory) {
    output_open(directory, "traced.h");
    emit("#ifndef DUMPI_TRACED_H\n#define DUMPI_TRACED_H\n\n#include \"natives.h\"\n#include "
         "\"recorder/gate.h\"\n\n");
    const kind *pointer = kind_named(all, "pointer");
    for (int i = 0; i < pointer->constant_count; i++)
        emit("#define POINTER_%s %lld\n", pointer->constants[i].name, pointer->constants[i].value);
    for (int i = 0; i < all->call_count; i++) {
        const call *described = all->by_label[i];
        if (call_is_wrapped(mpi, described))
            emit("\ntypedef %s function_%s(%s);\n%s;\n", call_return_type(described), described->name,
                 call_parameters(described, NULL), wrapper_head(described, "trace"));
        if (call_is_wrapped(mpi, described) && call_is_quick(described))
            emit("%s;\n", wrapper_head(described, "quick"));
        if (call_is_wrapped(mpi, described) && may_repeat(described))
            emit("%s;\n", conclusion_head(described));
    }
    emit("\n#endif\n");
    output_close();
}

void emit_wrappers(const schema *all, const mpi_names *mpi, const char *directory) {
    emit_declarations(all, mpi, directory);
    /* Two files, so that they compile side by side. */
    for (int half = 0; half <= 1; half++) {
        output_open(directory, half ? "traced_more.c" : "traced.c");
        emit("#define DUMPI_SHARED_HELPERS\n#include \"traced.h\"\n#include \"calls/wrapper.h\"\n\n");
        for (int i = half; i < all->call_count; i += 2)
            if (call_is_wrapped(mpi, all->by_label[i]))
                emit_wrapper(mpi, all->by_label[i], false);
        output_close();
    }
    output_open(directory, "quick.inc");
    for (int i = 0; i < all->call_count; i++)
        if (call_is_wrapped(mpi, all->by_label[i]) && call_is_quick(all->by_label[i]))
            emit_wrapper(mpi, all->by_label[i], true);
    output_close();
    output_open(directory, "quick.c");
    emit("#include \"traced.h\"\n#include \"calls/wrapper.h\"\n#include \"layouts.h\"\n#include "
         "\"quick.inc\"\n\n");
    for (int i = 0; i < all->call_count; i++) {
        const call *described = all->by_label[i];
        if (call_is_wrapped(mpi, described) && call_is_quick(described))
            emit("%s {\n    return inline_%s(%s);\n}\n", wrapper_head(described, "quick"), described->name,
                 call_arguments(described, "real, COPY_OF_ORIGIN(*origin)"));
    }
    output_close();
}
