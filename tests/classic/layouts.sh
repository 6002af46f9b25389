#!/usr/bin/env bash
# Every struct, member, type, callback and label of the headers, against the table of sst-dumpi's.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

awk -F '\t' '
    BEGIN { print "#include <dumpi/libundumpi/libundumpi.h>\n#define SAME(a, b) _Static_assert((a) == (b), #a);"
            print "#define TYPED(a, b) _Static_assert(__builtin_types_compatible_p(__typeof__(a), __typeof__(b)), #a);" }
    NR > 1 { print "SAME(" $2 ", " $1 ")" }
    NR > 1 && $4 != "-" {
        print "struct s" $1 " { " $8 "; };\nextern struct s" $1 " e" $1 ";\nextern struct " $4 " a" $1 ";"
        print "SAME(sizeof(" $4 "), sizeof(e" $1 "))"
        print "SAME(offsetof(libundumpi_callbacks, " $5 "), " $6 " * sizeof(void *))"
        print "TYPED(((libundumpi_callbacks *)0)->" $5 ", " $7 ")"
        fields = $8
        if (match(fields, /struct\{[^}]*\} [a-z]+/)) {
            name = substr(fields, RSTART, RLENGTH); sub(/.* /, "", name)
            sub(/struct\{[^}]*\} [a-z]+/, "x " name ".in; x " name ".out", fields)
        }
        count = split(fields, field, "; ")
        for (i = 1; i <= count; i++) {
            sub(/.* /, "", field[i])
            print "SAME(offsetof(" $4 ", " field[i] "), offsetof(struct s" $1 ", " field[i] "))"
            print "TYPED(a" $1 "." field[i] ", e" $1 "." field[i] ")"
        }
    }' "$TEST_PEER_DIR/undumpi-structs.tsv" >layouts.c
expect_equal "$(grep -c '^SAME(sizeof' layouts.c)" 291
"$TEST_CC" -std=c11 "${OUR_HEADERS[@]}" -fsyntax-only layouts.c
