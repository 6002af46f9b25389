/* sst-dumpi's names of calls and constants. */
#include "base/compiler.h"
#include "classic_calls.h"
#include <dumpi/reader.h>

const char *dumpi_function_names[DUMPI_END_OF_STREAM + 1] = {[DUMPI_ALL_FUNCTIONS] = "MPI_ALL_FUNCTIONS",
                                                             CLASSIC_FUNCTION_NAMES};

const char *dumpi_get_function_name(int function) {
    return function >= 0 && function <= DUMPI_ALL_FUNCTIONS ? dumpi_function_names[function]
                                                            : "DUMPI_NO_SUCH_FUNCTION";
}

const char *dumpi_function_label(dumpi_function function) {
    static const char *const markers[] = {"MPI_Function_enter", "MPI_Function_exit", "MPI_END_OF_STREAM"};
    size_t marker = (size_t)function - DUMPI_Function_enter;
    return marker < COUNT_OF(markers) ? markers[marker] : dumpi_get_function_name((int)function);
}

/* Only a set of assertions has a text that must be put together. */
static const char *constant_text(dumpi_kind kind, int value) {
    dumpi_name_space unused;
    return dumpi_stored_value_text(kind, value, &unused);
}

#define DEFINE_NAME_FUNCTION(name, kind)                                                                     \
    const char *dumpi_get_##name##_name(dumpi_##name value) {                                                \
        return constant_text(DUMPI_KIND_##kind, value);                                                      \
    }

DEFINE_NAME_FUNCTION(combiner, COMBINER)
DEFINE_NAME_FUNCTION(comm, COMM)
DEFINE_NAME_FUNCTION(comparison, COMPARISON)
DEFINE_NAME_FUNCTION(datatype, DATATYPE)
DEFINE_NAME_FUNCTION(errhandler, ERRHANDLER)
DEFINE_NAME_FUNCTION(file, FILE)
DEFINE_NAME_FUNCTION(filemode, AMODE)
DEFINE_NAME_FUNCTION(group, GROUP)
DEFINE_NAME_FUNCTION(info, INFO)
DEFINE_NAME_FUNCTION(keyval, KEYVAL)
DEFINE_NAME_FUNCTION(locktype, LOCK_TYPE)
DEFINE_NAME_FUNCTION(op, OP)
DEFINE_NAME_FUNCTION(ordering, ORDER)
DEFINE_NAME_FUNCTION(threadlevel, THREAD_LEVEL)
DEFINE_NAME_FUNCTION(topology, TOPOLOGY)
DEFINE_NAME_FUNCTION(typeclass, TYPE_CLASS)
DEFINE_NAME_FUNCTION(whence, WHENCE)
DEFINE_NAME_FUNCTION(win, WIN)

const char *dumpi_get_request_name(dumpi_request value) {
    return value == DUMPI_REQUEST_ERROR  ? "MPI_REQUEST_ERROR"
           : value == DUMPI_REQUEST_NULL ? "MPI_REQUEST_NULL"
                                         : "user-defined-request";
}

const char *dumpi_get_win_assert_name(dumpi_win_assert value) {
    static const char *const names[] = {"DUMPI_MODE_NONE", CLASSIC_ASSERT_NAMES};
    return value >= 0 && (size_t)value < COUNT_OF(names) ? names[value] : "DUMPI_MODE_ERROR";
}
