#include "lib/ranges.h"
#include "lib/table.h"
#include "lib/units.h"
#include "lib/width.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static uint64_t next_random(void) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return state ^ state >> 32;
}

static void expect_digits(int64_t value) {
    char ours[2 * DIGITS_ROOM], printed[2 * DIGITS_ROOM];
    *digits_signed(ours, value) = '\0';
    snprintf(printed, sizeof printed, "%" PRId64, value);
    assert_string_equal(ours, printed);
    *digits_unsigned(ours, (uint64_t)value) = '\0';
    snprintf(printed, sizeof printed, "%" PRIu64, (uint64_t)value);
    assert_string_equal(ours, printed);
    *digits_seconds(ours, value) = '\0';
    snprintf(printed, sizeof printed, "%s%" PRIdMAX ".%09" PRIdMAX, value < 0 ? "-" : "",
             imaxabs(value / NS_PER_SECOND), imaxabs(value % NS_PER_SECOND));
    assert_string_equal(ours, printed);
}

static void digits_agree_with_printf(void **state) {
    (void)state;
    expect_digits(INT64_MIN);
    expect_digits(INT64_MAX);
    for (int64_t value = -10; value < 20000; value++)
        expect_digits(value);
    for (int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
        expect_digits(10 * power - 1);
        expect_digits(-10 * power);
    }
    for (int i = 0; i < 50000; i++)
        expect_digits((int64_t)(next_random() >> i % 64));
}

static void table_and_ranges_agree_with_arrays(void **state) {
    (void)state;
    enum { KEYS = 300 };
    int64_t values[KEYS] = {0};
    bool ever[KEYS] = {0};
    table map = TABLE_OF(int64_t);
    ranges set = {0};
    for (int64_t step = 1; step < 20000; step++) {
        uint32_t key = (uint32_t)(next_random() % KEYS);
        const int64_t *found = table_find(&map, TABLE_KEY(key, -1));
        assert_int_equal(found ? *found : 0, values[key]);
        assert_int_equal(ranges_contain(&set, key), ever[key]);
        values[key] = next_random() % 2 ? step : 0;
        if (values[key])
            *(int64_t *)table_at(&map, TABLE_KEY(key, -1)) = step;
        else
            table_remove(&map, TABLE_KEY(key, -1));
        ranges_add(&set, key);
        ever[key] = true;
    }
    assert_int_equal(set.count, 1);
    assert_int_equal(ranges_size(&set), KEYS);
    table_free(&map);
    ranges_free(&set);
}

static void expect_ranges(const char *text, const char *expected) {
    ranges set = {0};
    assert_int_equal(ranges_parse(&set, text), expected != NULL);
    char *named = ranges_named("rank", &set);
    if (expected)
        assert_string_equal(named, expected);
    free(named);
    ranges_free(&set);
}

static void ranges_read_and_print(void **state) {
    (void)state;
    expect_ranges("3", "rank 3");
    expect_ranges("9,4-6,0,5-8", "ranks 0,4-9");
    expect_ranges("1,5,9,13,17,21", "ranks 1,5,...,21");
    static const char *const malformed[] = {"", "1,", "-1", "2-1", "1-", "1 2", "4294967296"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        expect_ranges(malformed[i], NULL);
}

static void durations_are_exact(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {{"86400.000000001", 86400000000001},
                 {".5", 500000000},
                 {"1.5min", 90000000000},
                 {"20ms", 20000000},
                 {"", -1},
                 {".", -1},
                 {"1.2.3", -1},
                 {"-1", -1},
                 {"9999999999h", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ns;
        assert_int_equal(units_parse_duration(cases[i].text, &ns) ? ns : -1, cases[i].ns);
    }
}

static void durations_have_three_digits(void **state) {
    (void)state;
    assert_string_equal(units_duration(999).text, "999 ns");
    assert_string_equal(units_duration(9996).text, "10.0 us");
    assert_string_equal(units_duration(99940000).text, "99.9 ms");
    assert_string_equal(units_duration(999400000).text, "999 ms");
    assert_string_equal(units_duration(-999600000).text, "-1.00 s");
}

static void invalid_utf8_is_replaced(void **state) {
    (void)state;
    /* Too long a form, a surrogate, beyond Unicode, a C1 control, a valid four bytes, and a cut sequence. */
    const char text[] = "\xc0\xaf|\xed\xa0\x80|\xf4\x90\x80\x80|\xc2\x9b|\xf0\x9f\x98\x80|\xe2\x82";
    output out = output_in_memory();
    escape_json(&out, text, strlen(text));
    assert_string_equal(output_string(&out),
                        "\"\\ufffd\\ufffd|\\ufffd\\ufffd\\ufffd|\\ufffd\\ufffd\\ufffd\\ufffd|"
                        "\\u009b|\xf0\x9f\x98\x80|\\ufffd\\ufffd\"");
    output_free(&out);
}

static void expect_fit(const char *name, size_t room, const char *expected) {
    output out = output_in_memory();
    width_fit(&out, name, room);
    assert_string_equal(output_string(&out), expected);
    output_free(&out);
}

static void names_shrink_by_stages(void **state) {
    (void)state;
    const char *site = "app::mesh::Grid<pair<int, int> >::solve (libapp.so.1+0x1a)";
    expect_fit(site, 58, site);
    expect_fit(site, 57, "app::mesh::Grid<>::solve (libapp+0x1a)");
    expect_fit(site, 37, "mesh::Grid<>::solve (libapp+0x1a)");
    expect_fit(site, 27, "Grid<>::solve (libapp+0x1a)");
    expect_fit(site, 26, "Grid<>::solve (+0x1a)");
    expect_fit(site, 20, "solve (+0x1a)");
    expect_fit(site, 10, "sol...x1a)");
    expect_fit("Log<char>::operator<< <vector<int> >", 30, "Log<>::operator<< <vector<> >");
    /* Each of these characters takes two columns, and none is split. */
    expect_fit("\u4e00\u4e8c\u4e09\u56db\u4e94\u516d", 10, "\u4e00...\u4e94\u516d");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digits_agree_with_printf),    cmocka_unit_test(table_and_ranges_agree_with_arrays),
        cmocka_unit_test(ranges_read_and_print),       cmocka_unit_test(durations_are_exact),
        cmocka_unit_test(durations_have_three_digits), cmocka_unit_test(invalid_utf8_is_replaced),
        cmocka_unit_test(names_shrink_by_stages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
