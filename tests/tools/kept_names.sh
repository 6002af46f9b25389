#!/usr/bin/env bash
# PREFIX.names: a run reads the same without its program, and the names go wherever the run goes.
# shellcheck source=marks.sh
source "$(dirname "$0")/marks.sh"

need_command nm objcopy
need_feature zstd

cat >solver.c <<'C'
void mark(int line);
static inline __attribute__((always_inline)) void leaf(void) { mark(1); }
void first(void) { leaf(); }
void second(void) { mark(2); }
int main(void) { first(); second(); }
C
paths=("leaf:$(at 'mark(1)' solver.c) first:$(at 'leaf();' solver.c)" "second:$(at 'mark(2)' solver.c)")

# killed_run DIRECTORY: of app. Each rank has a site of its own, and rank 1 enters a function.
killed_run() {
    local main
    main=0x$(nm app | awk '$3 == "main" { print $1 }')
    mkdir "$1"
    {
        echo "rank 0" && ./app | sed -n 1p | script_of app
        echo "rank 1" && ./app | sed -n 2p | script_of app
        printf '%s\n' "address 7 $main $PWD/app $(build_id_of app)" "Function_enter fn=7"
    } | scripted_trace "$1/t" 2
}

# expect_names TRACE
expect_names() {
    capture query_trace "$1" 'sort_by(.rank)[] | .name // (.path | map("\(.function):\(.line)") | join(" "))' --paths
    expect_output 0 "${paths[@]}" main
    expect_equal "$errors" "" "messages for $1"
}

build "$TEST_CC" app -g solver.c
killed_run run
chmod 600 run/t-0001.bin
dumpi recover run >/dev/null
expect_equal "$(stat -c %a run/t.names)" 600
cp -r run unnamed
rm unnamed/t.names
dumpi pack unnamed -o first/ >/dev/null
mv app app.gone

for trace in run run/t run/t.meta first; do expect_names $trace; done
expect_paths run/t-0000.bin "${paths[0]}"
dumpi pack run -o packed/other >/dev/null
expect_equal "$(stat -c %a packed/other.names)" 600
dumpi unpack --remove packed -o again/t >/dev/null
expect_equal "$(find packed -type f)" ""
expect_same_files again/t.names run/t.names
dumpi2dumpi -I run/t.meta -o copy/c
for trace in again copy; do expect_names $trace; done
dumpi2dumpi -i run/t-0000.bin -o one.bin
expect_paths one.bin "${paths[0]}"
dumpi pack --remove again/t-0000.bin -o part/ >/dev/null
expect_paths part/t-0000.bin "${paths[0]}"
expect_file again/t.names
dumpi pack --force unnamed -o first/ >/dev/null
expect_equal "$(find first -name '*.names')" "" "the names of a replaced run"

# A damaged file is reported, is never removed, and does not hide what the program can tell.
cp -r run damaged
flip_bit damaged/t.names 30
expect_failure 0 "damaged/t.names: byte $(($(stat -c %s run/t.names) - 8)): the checksum is wrong" dumpi dump damaged
expect_failure 1 "the checksum is wrong" dumpi pack --remove damaged -o lost/
expect_file damaged/t.names
mv app.gone app
expect_equal "$(paths_in damaged/t-0000.bin 2>/dev/null)" "${paths[0]}"
expect_lacks "$(dumpi stats damaged 2>&1)" t.names
rm damaged/t.names
mkfifo damaged/t.names
expect_failure 0 "t.names: not a regular file" dumpi dump damaged

# Debug information that comes later is used, and pack keeps it.
killed_run early
objcopy --only-keep-debug app later.debug
objcopy --strip-debug --add-gnu-debuglink=later.debug app
mv later.debug not-yet
dumpi recover early >/dev/null
expect_paths early/t-0000.bin first
mv not-yet later.debug
expect_names early
dumpi pack early -o late/ >/dev/null
rm app
expect_names late

# With no build id, another build at the same path changes nothing.
build "$TEST_CC" app -g -Wl,--build-id=none solver.c
killed_run plain
dumpi recover plain >/dev/null
killed_run bare
strip app
dumpi recover bare >/dev/null
sed 's/leaf/other/g; s/first/wrong/g; s/second/worse/g' solver.c >rebuilt.c
build "$TEST_CC" app -g -Wl,--build-id=none rebuilt.c
expect_names plain
dumpi pack plain -o plain-packed/ >/dev/null
expect_names plain-packed
expect_equal "$(paths_in bare/t-0000.bin 2>/dev/null)" "?"

# A name stays text.
build "$TEST_CC" app solver.c
objcopy --redefine-sym first=$'a\e[2J"<b>' app
trace_of app
dumpi pack app.run -o odd/ >/dev/null
rm app
expect_contains "$(dumpi dump odd)" 'a\x1b[2J"<b>'
expect_paths odd $'a\e[2J"<b>' second
