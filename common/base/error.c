#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Writes "FORMAT: CAUSE", or only FORMAT. The cause is kept whole if the two do not fit. */
__attribute__((format(printf, 4, 0))) static dumpi_result
compose(dumpi_error *err, dumpi_result result, const char *cause, const char *format, va_list args) {
    if (!err)
        return result;
    size_t cause_length = cause ? strnlen(cause, sizeof err->message - 256) : 0;
    char *parked = err->message + sizeof err->message - cause_length - 1;
    if (cause)
        memmove(parked, cause, cause_length);
    vsnprintf(err->message, (size_t)(parked - err->message) - 2, format, args);
    if (cause) {
        char *end = stpcpy(err->message + strlen(err->message), ": ");
        memmove(end, parked, cause_length);
        end[cause_length] = '\0';
    }
    err->result = result;
    return result;
}

dumpi_result error_set(dumpi_error *err, dumpi_result result, const char *format, ...) {
    va_list args;
    va_start(args, format);
    compose(err, result, NULL, format, args);
    va_end(args);
    return result;
}

dumpi_result error_system(dumpi_error *err, const char *format, ...) {
    int cause = errno;
    va_list args;
    va_start(args, format);
    compose(err, DUMPI_EIO, strerror(cause), format, args);
    va_end(args);
    errno = cause;
    return DUMPI_EIO;
}

dumpi_result error_no_memory(dumpi_error *err) {
    return error_set(err, DUMPI_ENOMEM, "out of memory");
}

dumpi_result error_within(dumpi_error *err, dumpi_result result, const char *format, ...) {
    va_list args;
    va_start(args, format);
    compose(err, result, err ? err->message : NULL, format, args);
    va_end(args);
    return result;
}
