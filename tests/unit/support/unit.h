/* What every unit test needs: cmocka, an empty directory to work in, and files as bytes. */
#ifndef DUMPI_TESTS_UNIT_H
#define DUMPI_TESTS_UNIT_H

#include "base/buffer.h"
#include "base/compiler.h"
#include <dumpi/reader.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

/* The test runs in a new, empty working directory. */
#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)
int scratch_enter(void **state);
int scratch_leave(void **state);

/* For every call under test to report into. */
extern dumpi_error failure;

#define assert_ok(call) check_result(call, DUMPI_OK, "", __FILE__, __LINE__)
#define assert_fails(call, result, part) check_result(call, result, part, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_result(dumpi_result actual, dumpi_result expected, const char *part, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* With a NUL after the bytes. The caller frees the buffer. */
buffer file_read(const char *path);
void file_write(const char *path, const void *bytes, size_t length);
void file_write_text(const char *path, const char *text);
void file_duplicate(const char *from, const char *to);
void file_flip(const char *path, uint64_t offset, unsigned bit);
bool file_exists(const char *path);
void assert_same_files(const char *left, const char *right);
/* The names in the working directory, sorted and joined by blanks. */
void assert_files(const char *names);

/* Appends bytes written as pairs of hexadecimal digits and 'quoted text', with any blanks between. */
void append_hex(buffer *out, const char *hex);

#endif
