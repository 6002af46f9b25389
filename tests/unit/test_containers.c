/* The array, the table and the heap, each against a model that searches a plain C array. */
#include "base/array.h"
#include "base/heap.h"
#include "base/table.h"
#include "support/unit.h"
#include <stdlib.h>

enum { SEEDS = 20, STEPS = 4000, KEYS = 300 };

static unsigned below(unsigned *seed, unsigned limit) {
    return (unsigned)rand_r(seed) % limit;
}

/* Counts its blocks, fills new ones with rubbish, and jumps to `escape` once `allowed` is used up. */
static struct {
    long blocks, allowed;
    jmp_buf escape;
} budget;

static void *resize(void *context, void *items, size_t count, size_t size) {
    assert_ptr_equal(context, &budget);
    if (!count) {
        budget.blocks--;
        free(items);
        return NULL;
    }
    if (budget.allowed-- == 0)
        longjmp(budget.escape, 1);
    budget.blocks += !items;
    return items ? realloc(items, count * size) : memset(malloc(count * size), 0xa5, count * size);
}

static const allocator memory = {resize, &budget};

static int reset_budget(void **state) {
    (void)state;
    budget.blocks = 0;
    budget.allowed = -1;
    return 0;
}

/* ---- Arrays ---- */

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const unsigned *)left, *(const unsigned *)right);
}

static void an_array_keeps_and_sorts_its_items(void **state) {
    (void)state;
    ARRAY_OF(unsigned) numbers = {0};
    ARRAY_SORT(numbers, by_value);
    for (unsigned i = 0; i < 1009; i++) {
        unsigned *added = ARRAY_ADD_WITH(memory, numbers);
        assert_int_equal(*added, 0);
        *added = i * 7 % 1009;
    }
    assert_int_equal(numbers.count, 1009);
    for (unsigned i = 0; i < 1009; i++)
        assert_int_equal(numbers.items[i], i * 7 % 1009);
    ARRAY_SORT(numbers, by_value);
    for (unsigned i = 0; i < 1009; i++)
        assert_int_equal(numbers.items[i], i);
    assert_int_equal(budget.blocks, 1);
    free(numbers.items);
}

static void an_array_survives_a_failed_allocation(void **state) {
    (void)state;
    static ARRAY_OF(size_t) numbers;
    budget.allowed = 3;
    if (!setjmp(budget.escape))
        for (size_t i = 0;; i++)
            *ARRAY_ADD_WITH(memory, numbers) = i;
    assert_int_equal(numbers.count, 16);
    assert_int_equal(numbers.capacity, 16);
    assert_int_equal(numbers.items[15], 15);
    free(numbers.items);
}

/* ---- Tables ---- */

/* Its size is no multiple of 8. */
typedef struct value {
    unsigned key, content, visits;
} value;

/* Many differ in one part only, and the first is all zeros. */
static table_key nth_key(unsigned nth) {
    return TABLE_KEY(nth % 5, -(int64_t)(nth / 5 % 6), (int64_t)(nth / 30) << 58);
}

/* In the model, 0 stands for an absent key. */
static void assert_table_holds(table *map, const unsigned *model) {
    size_t count = 0, position = 0;
    for (value *seen; (seen = table_next(map, &position)); count++) {
        table_key key = table_key_of_value(seen), expected = nth_key(seen->key);
        assert_memory_equal(&key, &expected, sizeof key);
        seen->visits++;
    }
    assert_int_equal(count, map->count);
    for (unsigned key = 0; key < KEYS; key++) {
        value *found = table_find(map, nth_key(key));
        assert_int_equal(found != NULL, model[key] != 0);
        if (!found)
            continue;
        assert_int_equal(found->content, model[key]);
        assert_int_equal(found->visits--, 1);
        count--;
    }
    assert_int_equal(count, 0);
}

static void a_table_follows_its_model(void **state) {
    (void)state;
    table map = {0};
    for (unsigned first_seed = 1; first_seed <= SEEDS; first_seed++) {
        unsigned seed = first_seed, keys = 1 + below(&seed, KEYS), model[KEYS] = {0};
        for (unsigned step = 1; step <= STEPS; step++) {
            unsigned key = below(&seed, keys);
            if (below(&seed, 5) < 2) {
                assert_int_equal(table_remove(&map, nth_key(key)), model[key] != 0);
                model[key] = 0;
            } else {
                value *own = table_at_with(memory, &map, nth_key(key), sizeof *own);
                assert_int_equal((uintptr_t)own % 8, 0);
                assert_int_equal(own->content, model[key]);
                own->key = key;
                own->content = model[key] = step;
            }
            if (step % 20 == 0)
                assert_table_holds(&map, model);
        }
        table_free(&map);
        assert_int_equal(budget.blocks, 0);
    }
}

static void a_table_survives_a_failed_allocation(void **state) {
    (void)state;
    static table map;
    static unsigned model[KEYS];
    budget.allowed = 3;
    if (!setjmp(budget.escape)) {
        for (unsigned key = 0; key < KEYS; key++) {
            value *own = table_at_with(memory, &map, nth_key(key), sizeof *own);
            *own = (value){key, .content = model[key] = key + 1};
        }
    }
    assert_int_equal(map.count, 24);
    assert_table_holds(&map, model);
    table_free(&map);
    assert_int_equal(budget.blocks, 0);
}

static void a_table_of_pointers_gives_them_back(void **state) {
    (void)state;
    table map = {0};
    char one, other;
    assert_null(table_take(&map, table_key_of_text("ab")));
    *(void **)table_at_with(memory, &map, table_key_of_text("ab"), sizeof(void *)) = &one;
    *(void **)table_at_with(memory, &map, table_key_of_text("ba"), sizeof(void *)) = &other;
    assert_null(table_get(&map, table_key_of_text("")));
    assert_ptr_equal(table_take(&map, table_key_of_text("ab")), &one);
    assert_null(table_get(&map, table_key_of_text("ab")));
    assert_ptr_equal(table_get(&map, table_key_of_text("ba")), &other);
    table_free(&map);
}

/* ---- Heaps ---- */

typedef struct modelled {
    bool is_in;
    int64_t key;
} modelled;

static void assert_heap_holds(const heap *all, const modelled *model) {
    size_t count = 0, least = 0;
    for (size_t i = 0; i < KEYS; i++)
        if (model[i].is_in && (!count++ || model[i].key < model[least].key))
            least = i;
    assert_int_equal(all->count, count);
    if (count)
        assert_int_equal(all->items[0].index, least);
    for (size_t at = 0; all->positions && at < count; at++)
        assert_int_equal(all->positions[all->items[at].index], at);
}

static void a_heap_follows_its_model(void **state) {
    (void)state;
    static const int64_t keys[] = {INT64_MIN, -70, -2, -1, 0, 1, 2, 3, 50, INT64_C(1) << 40, INT64_MAX};
    for (unsigned first_seed = 1; first_seed <= SEEDS; first_seed++) {
        unsigned seed = first_seed, indices = 1 + below(&seed, KEYS);
        heap_item items[KEYS];
        uint32_t positions[KEYS];
        modelled model[KEYS] = {0};
        heap all = {items, 0, first_seed % 2 ? positions : NULL};
        for (unsigned step = 0; step < STEPS || all.count; step++) {
            unsigned index = below(&seed, indices);
            int64_t key = keys[below(&seed, COUNT_OF(keys))];
            bool drains = step >= STEPS;
            if (!drains && !model[index].is_in) {
                heap_add(&all, index, heap_key_of_signed(key));
                model[index] = (modelled){true, key};
            } else {
                size_t position = drains || below(&seed, 2) ? 0 : below(&seed, (unsigned)all.count);
                bool stays = !drains && below(&seed, 2);
                model[items[position].index] = (modelled){stays, key};
                if (stays)
                    heap_set_key(&all, position, heap_key_of_signed(key));
                else
                    heap_remove(&all, position);
            }
            assert_heap_holds(&all, model);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_array_keeps_and_sorts_its_items, reset_budget),
        cmocka_unit_test_setup(an_array_survives_a_failed_allocation, reset_budget),
        cmocka_unit_test_setup(a_table_follows_its_model, reset_budget),
        cmocka_unit_test_setup(a_table_survives_a_failed_allocation, reset_budget),
        cmocka_unit_test_setup(a_table_of_pointers_gives_them_back, reset_budget),
        cmocka_unit_test(a_heap_follows_its_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
