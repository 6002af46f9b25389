#!/usr/bin/env bash
# The headers stand alone in C and C++.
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
