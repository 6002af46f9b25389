/* Emits the few Fortran entry points that the tracer needs. Most Fortran calls reach it through the MPI
 * library's own bindings and PMPI_X. Stubs cover the calls that never reach C, and tell the tracer where the
 * program keeps its requests, which the bindings hide by copying them. The calls that start MPI have stubs
 * only so that a Fortran program refers to the tracer, which the linker's --as-needed would otherwise drop.
 */
#include "emit.h"

static const char *const suffixes[] = {"_", "__", "_f08_", "_f08ts_"};
enum { SUFFIX_COUNT = sizeof suffixes / sizeof *suffixes };

static const param *request_param(const call *described) {
    for (int i = 0; i < described->param_count; i++)
        if (kind_is(described->params[i].kind, "request"))
            return &described->params[i];
    return NULL;
}

static bool has_stub(const mpi_names *mpi, const call *described) {
    bool passes_request = request_param(described) && !described->large && !call_has(described, "persistent");
    return call_is_wrapped(mpi, described) &&
           (call_has(described, "fortran") || passes_request || same(described->role, "init"));
}

static bool is_fortran_argument(const param *source) {
    return param_is_argument(source) && source->direction != DIRECTION_PASS;
}

/* Fortran passes everything by address. */
static const char *each_argument(const call *described, const char *prefix, const char *tail) {
    const char *list = "";
    for (int i = 0; i < described->param_count; i++)
        if (is_fortran_argument(&described->params[i]))
            list = joined(list, text_of("%s%s", prefix, described->params[i].name));
    return joined(list, tail);
}

static const char *from_fortran(const param *source, const char *address) {
    const char *integer = text_of("*(const MPI_Fint *)%s", address);
    if (kind_is(source->kind, "keyval"))
        return text_of("fortran_keyval(%s)", integer);
    if (!kind_is_object(source->kind))
        return integer;
    const char *type = kind_is(source->kind, "datatype") ? "MPI_Type" : source->kind->c_type;
    return text_of("%s_f2c(%s)", type, integer);
}

/* Has the C signature, so that trace_X can call it, and calls the Fortran routine. */
static void emit_forwarder(const call *described) {
    emit("static int forward_%s(%s) {\n", described->name, call_parameters(described, NULL));
    emit("    const fortran_call *call = this_thread.fortran_call;\n    MPI_Fint code = MPI_SUCCESS;\n");
    const char *arguments = "";
    for (int i = 0; i < described->param_count; i++) {
        const param *source = &described->params[i];
        emit("    (void)%s;\n", source->name);
        arguments = joined(arguments, source->direction == DIRECTION_CALLBACK
                                          ? text_of("(void *)(uintptr_t)%s", source->name)
                                          : text_of("call->arguments[%d]", i));
    }
    emit("    ((fortran_%s *)call->real)(%s, &code);\n", described->name, arguments);
    for (int i = 0; i < described->param_count; i++) {
        const param *source = &described->params[i];
        if (source->kind && source->direction == DIRECTION_OUT)
            emit("    if (code == MPI_SUCCESS)\n        *%s = %s%s;\n", source->name,
                 from_fortran(source, text_of("call->arguments[%d]", i)),
                 kind_is(source->kind, "int") ? " != 0" : ""); /* all are LOGICAL flags */
    }
    emit("    return code;\n}\n");
}

static void emit_recording_body(const call *described) {
    emit("    fortran_call call = {(any_function *)real, {%s}};\n", each_argument(described, "f_", ""));
    const char *arguments = "";
    for (const param *source = described->params; source < described->params + described->param_count;
         source++) {
        const char *address = text_of("f_%s", source->name);
        const char *argument = address;
        if (source->direction == DIRECTION_CALLBACK) {
            argument = text_of("(%s *)(uintptr_t)%s", source->type_name, address);
        } else if (source->kind && source->direction == DIRECTION_OUT) {
            emit("    %s %s;\n", source->kind->c_type, source->name);
            argument = text_of("&%s", source->name);
        } else if (source->kind) {
            argument = from_fortran(source, address);
        }
        arguments = joined(arguments, argument);
    }
    emit("    this_thread.fortran_call = &call;\n");
    emit("    int code = trace_%s(%s, forward_%s, origin);\n", described->name, arguments, described->name);
    emit("    this_thread.fortran_call = NULL;\n    if (ierror)\n        *ierror = code;\n");
}

static void emit_stub(const call *described) {
    const char *name = described->name;
    const char *parameters = each_argument(described, "void *f_", "MPI_Fint *ierror");
    const char *arguments = each_argument(described, "f_", "ierror");
    const param *request = request_param(described);
    emit("typedef void fortran_%s(%s);\n", name, parameters);
    if (call_has(described, "fortran"))
        emit_forwarder(described);
    emit("static void stub_%s(%s, fortran_%s *real, call_origin origin) {\n", name, parameters, name);
    if (call_has(described, "fortran"))
        emit_recording_body(described);
    else if (request)
        emit("    (void)origin;\n    const void *outer = this_thread.fortran_requests;\n"
             "    this_thread.fortran_requests = outer ? outer : f_%s;\n    real(%s);\n"
             "    this_thread.fortran_requests = outer;\n",
             request->name, arguments);
    else
        emit("    (void)origin;\n    real(%s);\n", arguments);
    emit("}\n");
    for (int i = 0; i < SUFFIX_COUNT; i++)
        emit("FORTRAN_ENTRY(%s, mpi_%s%s, %d, (%s), (%s))\n", name, lower_case(name), suffixes[i],
             call_argument_count(described) + 1, parameters, arguments);
    emit("\n");
}

void emit_fortran(const schema *all, const mpi_names *mpi, const char *directory) {
    output_open(directory, "fortran.inc");
    for (int i = 0; i < all->call_count; i++)
        if (has_stub(mpi, all->by_label[i]))
            emit_stub(all->by_label[i]);
    output_close();
}

void emit_fortran_wrap_flags(const schema *all, const mpi_names *mpi) {
    for (int i = 0; i < all->call_count; i++)
        for (int k = 0; k < SUFFIX_COUNT && has_stub(mpi, all->by_label[i]); k++)
            emit("-Wl,--wrap=mpi_%s%s\n", lower_case(all->by_label[i]->name), suffixes[k]);
}
