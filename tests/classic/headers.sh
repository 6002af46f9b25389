#!/usr/bin/env bash
# The headers stand alone in C and C++, and have sst-dumpi's layouts.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_command c++

strict=(-Wall -Wextra -Wpedantic -Werror "${OUR_HEADERS[@]}")
for header in dumpiconfig common/{argtypes,constants,dumpiio,funclabels,io,types} libundumpi/{bindings,callbacks,libundumpi}; do
    printf '#include <dumpi/%s.h>\nstruct dumpi_pcontrol { int own; };\n' "$header" >alone.c
    "$TEST_CC" -std=c99 "${strict[@]}" -fsyntax-only alone.c
done
printf '#include <dumpi/%s.h>\n' libundumpi/{libundumpi,bindings} reader resolve >together.c
"$TEST_CC" -std=c11 "${strict[@]}" -fsyntax-only together.c

make_trace exception 1 "rank 0" "Barrier comm=2" "Waitall count=2 array_of_requests=2,3" "Barrier comm=3" "end finalize"
for library in -lundumpi "$TEST_LIB_DIR/libundumpi.a"; do
    c++ -std=c++11 "${strict[@]}" ${TEST_SANITIZE:+"-fsanitize=$TEST_SANITIZE"} "$TEST_DIR/simulator.cpp" \
        -L"$TEST_LIB_DIR" -Wl,-rpath,"$TEST_LIB_DIR" "$library" -o simulator
    expect_equal "$(./simulator t-0000.bin)" "stopped at request 3 after 1 barriers; 2 in all"
done

# Every struct, member, type, callback and label against the table of sst-dumpi's.
[[ -f $FORMATS/undumpi-structs.tsv ]] || skip "there is no ../shared/formats"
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
    }' "$FORMATS/undumpi-structs.tsv" >layouts.c
expect_equal "$(grep -c '^SAME(sizeof' layouts.c)" 291
"$TEST_CC" -std=c11 "${OUR_HEADERS[@]}" -fsyntax-only layouts.c
