#!/usr/bin/env bash
# A new call is one entry in the schema, and a wrong entry is refused with its line.
source "$(dirname "$0")/../support/test.sh"

# generate ENTRY...: a line each.
generate() {
    printf '%s\n' "$@" >new.schema
    ASAN_OPTIONS=detect_leaks=0 "$TEST_BUILD_DIR/common/dumpi-generate" tables . \
        "$TEST_DIR/../../common/schema/kinds.schema" new.schema
}

mkdir dumpi
generate "call Spray id=1000 role=collective pattern=broadcast big" "  in int n" "  in count weights[n]"
expect_equal "$(grep -o 'DUMPI_CALL_.*[0-9]' dumpi/labels.h | xargs)" "DUMPI_CALL_Spray = 1000 DUMPI_CALL_Spray_c = 2024"
expect_contains "$(<tables.c)" '{"weights", "weights", "int", DUMPI_KIND_COUNT, DUMPI_SHAPE_VECTOR, 0, 0}'

for id in -1 290 293 1024; do
    expect_failure 1 "new.schema:1: id $id is not free; a new call takes one from 294 to 1023" generate "call A id=$id"
done
expect_failure 1 "new.schema:1: a call needs id=" generate "call A"
expect_failure 1 "have the same id" generate "call A id=600" "call B id=600"
expect_failure 1 "new.schema:2: A is defined twice" generate "call A id=600" "call A id=601"
expect_failure 1 "new.schema:3: A has two parameters called 'x'" generate "call A id=600" "  in int x" "  out tag x"
expect_failure 1 "new.schema:2: unknown kind 'integer'" generate "call A id=600" "  in integer x"
