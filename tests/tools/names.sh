#!/usr/bin/env bash
# Names come from debug information with inlined calls, else from symbols, and are never a neighbour's.
# shellcheck source=marks.sh
source "$(dirname "$0")/marks.sh"

need_command nm objcopy strip

cat >solver.c <<'C'
void mark(int line);
#define INLINE static inline __attribute__((always_inline))
#define APART __attribute__((noinline))
INLINE void leaf(void) { mark(1); }
INLINE void twig(void) { for (volatile int i = 0; i < 1; i++) { volatile int block = i; leaf(); } }
APART void exported(void) { twig(); }
APART static void hidden(int constant) { mark(constant); }
APART void __libc_swap(void) { mark(3); }
void swap(void) __attribute__((weak, alias("__libc_swap")));
void swap_again(void) __attribute__((alias("__libc_swap")));
APART void rare(void) __asm__("rare.part.0.cold");
APART void rare(void) { mark(4); }
APART void member_(void) { mark(5); }
int main(void) { exported(); hidden(2); swap(); rare(); member_(); }
C
with_lines=("leaf:$(at 'mark(1)' solver.c) twig:$(at 'leaf();' solver.c) exported:$(at 'twig();' solver.c)"
    "hidden:$(at 'mark(constant)' solver.c)" "__libc_swap:$(at 'mark(3)' solver.c)" "rare:$(at 'mark(4)' solver.c)"
    "member_:$(at 'mark(5)' solver.c)")

# check_c COMPILER OPTION...
check_c() {
    build "$1" app -O2 "${@:2}" solver.c
    rm -rf app.run
    trace_of app
    expect_paths app.run "${with_lines[@]}"
}
check_c "$TEST_CC" -gdwarf-4
check_c "$TEST_CC" -g -gsplit-dwarf
! have_command clang || check_c clang -g
check_c "$TEST_CC" -g -rdynamic

# A debug file of its own, then the symbol table, then the dynamic symbols.
objcopy --only-keep-debug app app.debug
objcopy --strip-debug --add-gnu-debuglink=app.debug app
expect_paths app.run "${with_lines[@]}"
rm app.debug
capture paths_in app.run
expect_output 0 exported hidden swap rare member_
expect_equal "$errors" ""
hidden=$(nm app | awk '$3 ~ /^hidden/ { print $1 }')
strip app
capture paths_in app.run
expect_output 0 exported "?" swap rare member_
hint="some functions of app have no name: build it with -g and do not strip it, or install its -dbgsym package"
expect_equal "$errors" "dumpi: $hint"

# Code with no name goes by its unwind entry, and the hint comes once, where such code is shown.
site=$(./app | awk '$2 == 2 { print $1 }')
mkdir unnamed
for rank in 0 1 2; do
    echo "rank $rank"
    printf '%s 0 %s\n' "$site" $((0x$hidden)) $((site - 1)) $((0x$hidden)) | script_of app
    echo "end finalize"
done | scripted_trace unnamed/t 3
capture dumpi stats --by path --format json unnamed
expect_equal "$(jq -c '.by_path | map([.frames, .count])' <<<"$output")" "[[[\"app+$(printf %#x "0x$hidden")\"],6]]"
expect_equal "$(grep -c "$hint" <<<"$errors")" 1
for command in info stats matrix check; do
    capture dumpi $command unnamed
    expect_lacks "$errors" "no name" "$command"
done
mkdir system
cp app libgomp.so.1
{ echo "rank 0" && echo "$site" | script_of libgomp.so.1 && echo "end finalize"; } | scripted_trace system/t 1
capture paths_in system
expect_output 0 "?"
expect_equal "$errors" ""

# An interrupted frame stands at its site, and any other before it.
start=$((0x$(nm --dynamic app | awk '$3 == "exported" { print $1 }')))
mkdir signal
printf '%s\n' "rank 0" "address $start $start $PWD/app $(build_id_of app)" "frame 1 0 $start 0 2" "frame 2 0 $start 0 0" \
    "path 1 1" "path 2 2" "Barrier comm=2 @site=$start @path="{1,2} "end finalize" | scripted_trace signal/t 1
expect_equal "$(paths_in signal 2>/dev/null | grep -nx exported)" 1:exported

# Many missing files make few complaints.
mkdir missing
for number in {1..9}; do
    [[ $number != 1 ]] || echo "rank 0"
    printf '%s\n' "address $number 16 /absent/lib$number.so 0$number" "Barrier comm=2 @site=$number"
done | scripted_trace missing/t 1
capture dumpi dump missing
expect_equal "$(grep -c 'by its offset' <<<"$errors")" 4

cat >mesh.cpp <<'C'
extern "C" void mark(int line);
#define INLINE inline __attribute__((always_inline))
#define APART __attribute__((noinline))
namespace grid {
struct Mesh {
    INLINE void swap(int, void (*)(double)) const { mark(1); }
    APART bool operator<(const Mesh &) const { swap(0, nullptr); return true; }
};
}
namespace { struct Local { INLINE void step() { mark(2); } }; }
template <class T> APART T reduce(T value) { Local().step(); return value; }
int main() { return !(grid::Mesh() < grid::Mesh()) + int(reduce(0.0)); }
C
for compiler in g++ clang++; do
    have_command $compiler || continue
    build $compiler $compiler.app -O2 -g mesh.cpp
    trace_of $compiler.app
    # GCC does not say what parameters a local function has.
    expect_same_files <(paths_in $compiler.app.run | sed 's/step()/step/') <(printf '%s\n' \
        "grid::Mesh::swap(int, void (*)(double)) const:$(at 'mark(1)' mesh.cpp) grid::Mesh::operator<(grid::Mesh const&) const:$(at 'swap(0' mesh.cpp)" \
        "(anonymous namespace)::Local::step:$(at 'mark(2)' mesh.cpp) double reduce<double>(double):$(at '.step()' mesh.cpp)")
    expect_contains "$(dumpi dump --paths $compiler.app.run)" "Local::step (mesh.cpp:$(at 'mark(2)' mesh.cpp))"
    expect_contains "$(dumpi dump --paths $compiler.app.run)" " reduce<double> (mesh.cpp:"
done

need_command gfortran
cat >heat.f90 <<'F'
module halo
    interface
        subroutine mark(line) bind(c)
            integer, value :: line
        end subroutine
    end interface
contains
    subroutine exchange()
        call mark(1)
        call corner()
    contains
        subroutine corner()
            call mark(2)
        end subroutine
    end subroutine
end module
subroutine old_style()
    use halo
    call mark(3)
end subroutine
program heat
    use halo
    call exchange()
    call old_style()
    call mark(4)
end program
F
build gfortran heat -O0 -g heat.f90
trace_of heat
expect_paths heat.run "halo::exchange:$(at 'mark(1)' heat.f90)" "halo::exchange::corner:$(at 'mark(2)' heat.f90)" \
    "old_style:$(at 'mark(3)' heat.f90)" "heat:$(at 'mark(4)' heat.f90)"
strip --strip-debug heat
expect_paths heat.run halo::exchange corner old_style MAIN
build gfortran quick -O2 -g heat.f90
trace_of quick
expect_contains "$(paths_in quick.run)" "halo::exchange::corner:$(at 'mark(2)' heat.f90) halo::exchange:$(at 'call corner' heat.f90)"
