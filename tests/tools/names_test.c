/* Spelling of names, and PREFIX.names against bytes that are written out from docs/format.md. */
#include "base/checksum.h"
#include "lib/function_name.h"
#include "lib/names_file.h"
#include "lib/short_name.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static void expect_text(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    free(actual);
}

static void spells_symbols(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"solve.constprop.0.isra.0.cold", "solve"},
        {"solve.llvm.123", "solve"},
        {"main._omp_fn.2", "main"},
        {"qsort@@GLIBC_2.2.5", "qsort"},
        {"_ZN4Mesh4swapEi.part.0", "Mesh::swap(int)"},
        {"_Znot mangled", "_Znot mangled"},
        {"__halo_MOD_swap.isra.0", "halo::swap"},
        {"__halo.parts_MOD_swap", "halo.parts::swap"},
        {"pdgemm_", "pdgemm"},
        {"Cblacs_", "Cblacs_"},
        {"main.partition", "main.partition"},
        {".omp_outlined.", ".omp_outlined."},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        expect_text(function_name_of_symbol(pairs[i][0], true), pairs[i][1]);
    expect_text(function_name_of_symbol("member_", false), "member_");
}

static void shortens_names(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"Foam::GAMGSolver::solve(Foam::Field<double>&, unsigned char) const", "Foam::GAMGSolver::solve"},
        {"run(void (*)(int, void (*)(char)), int (&) [3])", "run"},
        {"unsigned long const* at<int>(int) const &&", "at<int>"},
        {"void (*handler<int>(int))(char)", "handler<int>"},
        {"decltype (({parm#1}>(1))?{parm#1}:(0)) most<int>(int)", "most<int>"},
        {"std::enable_if<((3)>(2)), void>::type grow<3>()", "grow<3>"},
        {"void reduce<Foam::Vector<double>, Foam::sumOp<double> >(int)", "reduce<...>"},
        {"Sort<&(Key::operator<(Key))>::run()", "Sort<...>::run"},
        {"Sort<&Key::operator> >::run()", "Sort<&Key::operator> >::run"},
        {"Mesh::operator()(int) const", "Mesh::operator()"},
        {"Mesh::operator->() const", "Mesh::operator->"},
        {"Mesh::operator*=(double)", "Mesh::operator*="},
        {"Mesh::operator<=>(Mesh const&)", "Mesh::operator<=>"},
        {"Stream& operator<< <int>(Stream&, int)", "operator<< <int>"},
        {"operator new[](unsigned long)", "operator new[]"},
        {"Text::operator char const*() const", "Text::operator char const*"},
        {"Hook::operator void (*)(int)() const", "Hook::operator void (*)"},
        {"operator\"\" _km(long double)", "operator\"\" _km"},
        {"my_operator<int>::operators(int)", "my_operator<int>::operators"},
        {"step(int) const::{lambda(int, auto:1)#2}::operator()(int) const", "step::{lambda#2}::operator()"},
        {"(anonymous namespace)::Mesh::~Mesh()", "Mesh::~Mesh"},
        {"Mesh::label[abi:cxx11](int)", "Mesh::label"},
        {"non-virtual thunk to Mesh::swap()", "Mesh::swap"},
        {"TLS init function for count", "TLS init function for count"},
        {"broken<int(char", "broken<int(char"},
        {"halo::swap", "halo::swap"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        expect_text(short_name_of(pairs[i][0]), pairs[i][1]);
}

enum { RUN_ID = 9 };

static const char texts[] = "c0ffee\0leaf\0a.c\0main\0/bin/app";
static const uint8_t rows[] = {1, 0, 0, 2, 16, 4,    /* c0ffee, with addresses 16 and 20 */
                               2, 1, 1, 7, 1,  3, 9, /* leaf at a.c:7 in main at a.c:9 */
                               1, 0, 0,              /* nothing known */
                               0, 1, 5, 1, 32,       /* /bin/app, with the stamp 5 and address 32 */
                               1, 3, 0};             /* main */

static buffer file_with(const uint8_t *some_rows, size_t length) {
    buffer file = {0};
    buffer_append(&file, "DUMPINAM\1", 9);
    buffer_u64(&file, RUN_ID);
    buffer_append(&file, (uint8_t[]){sizeof texts, sizeof texts}, 2);
    buffer_append(&file, texts, sizeof texts);
    buffer_append(&file, (uint8_t[]){(uint8_t)length, (uint8_t)length}, 2);
    buffer_append(&file, some_rows, length);
    buffer_u64(&file, checksum_of(file.bytes, file.length));
    return file;
}

/* Frees `file`. */
static dumpi_error read_bytes(buffer file, uint64_t run_id, kept_names *all) {
    FILE *stream = tmpfile();
    assert_non_null(stream);
    assert_int_equal(write(fileno(stream), file.bytes, file.length), file.length);
    char *path = memory_printf("/proc/self/fd/%d", fileno(stream));
    dumpi_error err = {0};
    *all = (kept_names){0};
    bool is_read = names_file_read(path, run_id, all, &err);
    assert_int_equal(is_read, !err.result);
    fclose(stream);
    free(path);
    buffer_free(&file);
    return err;
}

static void expect_sample(const kept_names *all) {
    const kept_module *library = kept_names_find(all, "/any/path", "c0ffee"),
                      *app = kept_names_find(all, "/bin/app", "");
    const code_line *leaf = kept_names_line(library, 16);
    assert_string_equal(leaf->function, "leaf");
    assert_int_equal(leaf->number, 7);
    assert_string_equal(leaf->outer->function, "main");
    assert_string_equal(leaf->outer->file, "a.c");
    assert_int_equal(leaf->outer->number, 9);
    assert_null(leaf->outer->outer);
    assert_null(kept_names_line(library, 20)->function);
    assert_null(kept_names_line(library, 32));
    assert_int_equal(app->stamp, 5);
    assert_string_equal(kept_names_line(app, 32)->function, "main");
}

static void reads_and_writes_the_format(void **state) {
    (void)state;
    kept_names all, again;
    assert_false(read_bytes(file_with(rows, sizeof rows), RUN_ID, &all).result);
    expect_sample(&all);
    for (int packs = 0; packs < 2; packs++) {
        buffer written = {0};
        names_file_encode(&all, packs, &written);
        assert_false(read_bytes(written, RUN_ID, &again).result);
        expect_sample(&again);
        kept_names_free(&again);
    }
    kept_names_free(&all);
}

static void trusts_only_build_ids_of_another_run(void **state) {
    (void)state;
    kept_names all;
    assert_false(read_bytes(file_with(rows, sizeof rows), RUN_ID + 1, &all).result);
    assert_non_null(kept_names_find(&all, "", "c0ffee"));
    assert_null(kept_names_find(&all, "/bin/app", ""));
    kept_names_free(&all);
}

static void expect_refusal(buffer file, const char *message) {
    kept_names all;
    dumpi_error err = read_bytes(file, RUN_ID, &all);
    assert_string_equal(strstr(err.message, ": ") ? strstr(err.message, ": ") + 2 : "", message);
    assert_int_equal(all.modules.count, 0);
}

static buffer file_with_row(size_t at, uint8_t value) {
    uint8_t changed[sizeof rows];
    memcpy(changed, rows, sizeof rows);
    changed[at] = value;
    return file_with(changed, sizeof changed);
}

static void says_what_is_wrong(void **state) {
    (void)state;
    expect_refusal(file_with(rows, 10), "byte 10 of the rows: they end too early");
    expect_refusal(file_with_row(11, 6), "byte 12 of the rows: there is no such text");
    expect_refusal(file_with_row(6, 0), "byte 7 of the rows: an address has no function");
    expect_refusal(file_with_row(0, 0), "byte 2 of the rows: a module must have either a build id or a path");
    buffer file = file_with(rows, sizeof rows);
    file.bytes[8] = 2;
    expect_refusal(file, "byte 8: version 2 needs a newer dumpi");
    file = file_with(rows, sizeof rows);
    file.bytes[0] = 'x';
    expect_refusal(file, "byte 0: this is no file of names");
    file = file_with(rows, sizeof rows);
    file.length = 12;
    expect_refusal(file, "byte 12: the file is cut short");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(spells_symbols), cmocka_unit_test(shortens_names),
                                       cmocka_unit_test(reads_and_writes_the_format),
                                       cmocka_unit_test(trusts_only_build_ids_of_another_run),
                                       cmocka_unit_test(says_what_is_wrong)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
