/* The resolver's pool as the allocator of arrays and tables. The sanitizer build finds what it fails to free.
 */
#include "resolve/base/pool.h"
#include "support/unit.h"

enum { ARRAYS = 3, ITEMS = 5000 };

/* Growing moves blocks that are linked to each other. */
static void containers_grow_side_by_side(void **state) {
    (void)state;
    static memory_pool memory;
    static ARRAY_OF(int64_t) multiples[ARRAYS];
    static table squares;
    if (POOL_HAS_FAILED(&memory))
        fail();
    for (int64_t i = 0; i < ITEMS; i++) {
        for (int factor = 0; factor < ARRAYS; factor++)
            *POOL_ARRAY_ADD(&memory, multiples[factor]) = factor * i;
        *(int64_t *)pool_table_item(&memory, &squares, TABLE_KEY(i), sizeof i) = i * i;
    }
    POOL_ARRAY_FREE(multiples[1]);
    for (int64_t i = 0; i < ITEMS; i++) {
        assert_int_equal(multiples[2].items[i], 2 * i);
        assert_int_equal(*(int64_t *)table_get(&squares, TABLE_KEY(i)), i * i);
    }
    pool_table_free(&squares);
    POOL_ARRAY_FREE(multiples[0]);
    POOL_ARRAY_FREE(multiples[2]);
    assert_null(memory.blocks);
}

static void too_large_a_block_jumps_out_and_keeps_the_old_one(void **state) {
    (void)state;
    static memory_pool memory;
    static char *text;
    if (!POOL_HAS_FAILED(&memory)) {
        text = pool_copy_text(&memory, "kept");
        pool_resize(&memory, text, SIZE_MAX / 2, 4);
        fail();
    }
    assert_string_equal(text, "kept");
    pool_close(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(containers_grow_side_by_side),
                                       cmocka_unit_test(too_large_a_block_jumps_out_and_keeps_the_old_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
