#include "trace/start_up.h"

dumpi_role dumpi_trace_role_of(const dumpi_trace *trace, const dumpi_signature *signature) {
    bool is_of_session = (signature->role == DUMPI_ROLE_INIT && !dumpi_is_world_init(signature)) ||
                         (signature->role == DUMPI_ROLE_FINALIZE && !dumpi_is_world_finalize(signature));
    if (is_of_session && (dumpi_trace_calls_made(trace, DUMPI_CALL_Init) ||
                          dumpi_trace_calls_made(trace, DUMPI_CALL_Init_thread)))
        return DUMPI_ROLE_LOCAL;
    return signature->role;
}

thread_level start_up_thread_level(const dumpi_trace *trace, const dumpi_call *init) {
    if (dumpi_trace_calls_made(trace, DUMPI_CALL_Session_init))
        return THREAD_MULTIPLE;
    if (init->signature->label == DUMPI_CALL_Init)
        return THREAD_SINGLE;
    const dumpi_value *provided = dumpi_call_arg_of_kind(init, DUMPI_KIND_THREAD_LEVEL, 1);
    bool is_known = provided && provided->number >= THREAD_SINGLE && provided->number <= THREAD_MULTIPLE;
    return is_known ? (thread_level)provided->number : THREAD_MULTIPLE;
}
