#ifndef DUMPI_BASE_ERROR_H
#define DUMPI_BASE_ERROR_H

#include <dumpi/result.h>

/* Fills `err` (which may be NULL) and returns `result`. */
__attribute__((format(printf, 3, 4))) dumpi_result error_set(dumpi_error *err, dumpi_result result,
                                                             const char *format, ...);

/* DUMPI_EIO with "TEXT: strerror(errno)". Keeps errno. */
__attribute__((format(printf, 2, 3))) dumpi_result error_system(dumpi_error *err, const char *format, ...);

dumpi_result error_no_memory(dumpi_error *err);

/* Puts "TEXT: " before the message that a lower level left, and returns `result`. */
__attribute__((format(printf, 3, 4))) dumpi_result error_within(dumpi_error *err, dumpi_result result,
                                                                const char *format, ...);

#endif
