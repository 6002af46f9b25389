/* Emits the few Fortran entry points that the tracer needs. Most Fortran calls reach it through the MPI
 * library's own bindings and PMPI_X. Stubs cover the calls that never reach C, and tell the tracer where the
 * program keeps its requests, which the bindings hide by copying them. They also mark the bindings that
 * cannot always be told by their addresses: those that query a communicator, and MPI_Pcontrol's. The calls
 * that start MPI have stubs so that a Fortran program refers to a static tracer, which the linker would
 * otherwise leave out. */
#include "emit.h"

#include <string.h>

static const char *const suffixes[] = {"_", "__", "_f08_", "_f08ts_"};
enum { SUFFIX_COUNT = sizeof suffixes / sizeof *suffixes };

static const param *request_param(const call *described) {
    for (int i = 0; i < described->param_count; i++)
        if (kind_is(described->params[i].kind, "request"))
            return &described->params[i];
    return NULL;
}

/* To convert a vector, a binding must ask the communicator for its length. Texts have hidden arguments, which
 * a stub would not hand on. */
static bool may_query_comm(const call *described) {
    bool has_vector = false, asks = false;
    for (const param *source = described->params; source < described->params + described->param_count;
         source++) {
        if (kind_is(source->kind, "string"))
            return false;
        has_vector |= source->length != NULL;
        asks |=
            strstr(source->length ? source->length : line_option(source->source, "is", ""), "(comm)") != NULL;
    }
    return has_vector && asks;
}

static bool has_stub(const mpi_names *mpi, const call *described) {
    bool passes_request = request_param(described) && !call_has(described, "persistent");
    return mpi_declares(mpi, "MPI_Fint") && mpi_has_call(mpi, described) && !described->large &&
           (call_has(described, "fortran") || call_has(described, "handwritten") || passes_request ||
            may_query_comm(described) || same(described->role, "init"));
}

/* Those are in wrappers/entry/fortran_info.h. */
static bool has_text_stub(const mpi_names *mpi, const call *described) {
    return mpi_has_call(mpi, described) && call_has(described, "fortran_text") &&
           mpi_declares(mpi, "OPEN_MPI");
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
    emit("    int code = trace_%s(%s, forward_%s, &origin);\n", described->name, arguments, described->name);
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
    else
        emit("    (void)origin;\n    binding_state outer = fortran_enter_binding(%s);\n    real(%s);\n"
             "    this_thread.binding = outer;\n",
             request ? text_of("f_%s", request->name) : "NULL", arguments);
    emit("}\n");
    for (int i = 0; i < SUFFIX_COUNT; i++)
        emit("FORTRAN_ENTRY(%s, mpi_%s%s, (%s), (%s))\n", name, lower_case(name), suffixes[i], parameters,
             arguments);
    emit("\n");
}

void emit_fortran(const schema *all, const mpi_names *mpi, const char *directory) {
    output_open(directory, "fortran.inc");
    for (int i = 0; i < all->call_count; i++)
        if (has_stub(mpi, all->by_label[i]))
            emit_stub(all->by_label[i]);
    output_close();
}

/* A Fortran program must refer to the loader, or the linker's --as-needed would drop it. */
void emit_fortran_placeholders(const call *described) {
    for (int i = 0; i < SUFFIX_COUNT && same(described->role, "init"); i++)
        emit("FOR_NEW_LINKS(mpi_%s%s)\n", lower_case(described->name), suffixes[i]);
}

void emit_fortran_wrap_flags(const schema *all, const mpi_names *mpi) {
    for (int i = 0; i < all->call_count; i++)
        for (int k = 0;
             k < SUFFIX_COUNT && (has_stub(mpi, all->by_label[i]) || has_text_stub(mpi, all->by_label[i]));
             k++)
            emit("-Wl,--wrap=mpi_%s%s\n", lower_case(all->by_label[i]->name), suffixes[k]);
}
