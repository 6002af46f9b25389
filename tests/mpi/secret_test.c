/* What counts as a secret in a text, and what does not. */
#include "support/secret.h"

#include "base/compiler.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static void expect_masked(const char *text, const char *expected) {
    char *masked = secret_masked_copy(text, false);
    assert_string_equal(masked, expected);
    free(masked);
}

static void names(void **state) {
    (void)state;
    static const char *const secret[] = {"password",     "DB_PASSWD",  "s3_secret_access_key", "AccessKey",
                                         "--access-key", "auth.token", "credentials",          "apiKey",
                                         "db_pass",      "mysqlPwd"};
    static const char *const harmless[] = {"",          "key",          "keyword", "passes",
                                           "bypass",    "tokenizer",    "access",  "access_style",
                                           "secretary", "striping_unit"};
    for (size_t i = 0; i < COUNT_OF(secret); i++)
        assert_true(secret_is_named(secret[i]));
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        assert_false(secret_is_named(harmless[i]));
    assert_false(secret_is_named(NULL));
}

static void words_of_a_command(void **state) {
    (void)state;
    assert_true(secret_follows("--password", "x"));
    assert_true(secret_follows("-token", "-x"));
    assert_true(secret_follows("password", "x"));
    assert_false(secret_follows("--no-password", "--verbose"));
    assert_false(secret_follows("--password=x", "input"));
    assert_false(secret_follows("tokens.txt", "output"));
}

static void texts(void **state) {
    (void)state;
    expect_masked("--db-password=two words", "--db-password=***");
    expect_masked("TOKEN:abc", "TOKEN:***");
    expect_masked("host=db password=abc port=5", "host=db password=*** port=5");
    expect_masked("solve --secret 'a b' --steps 3", "solve --secret '***' --steps 3");
    expect_masked("{\"token\": \"a\\\"b\", \"n\": 1}", "{\"token\": \"***\", \"n\": 1}");
    expect_masked("--store=s3://me:p@ss@host/bucket", "--store=s3://me:***@host/bucket");
    expect_masked("https://host:80/a@b", "https://host:80/a@b");
    expect_masked("--password=", "--password=");
    expect_masked("--passes=3 --in=tokens.txt", "--passes=3 --in=tokens.txt");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names), cmocka_unit_test(words_of_a_command),
                                       cmocka_unit_test(texts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
