#!/usr/bin/env bash
# A moved installation is whole, and programs link its reader through pkg-config and through CMake.
source "$(dirname "$0")/installation.sh"

install_and_move
expect_whole_installation
expect_equal "$(pkg-config --modversion undumpi)" "$TEST_VERSION"

read -ra flags < <(pkg-config --cflags --libs undumpi)
"$TEST_CC" -std=c99 -Wall -Wextra -Werror "$CONSUMER/count_records.c" "${flags[@]}" -o count_records
build_consumer

for program in ./count_records build/count_records; do
    expect_contains "$(ldd $program)" "$PREFIX/lib/"
    expect_failure 1 missing.bin $program missing.bin
done

if ! has_tracer; then
    enter_directory no_tracer
    expect_failure 1 "This installation has no dumpi::dumpi" build_consumer -DTRACED=ON
fi
