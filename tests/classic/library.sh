#!/usr/bin/env bash
# Programs that were built against an installed sst-dumpi do the same on this library as on their own.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_no_sanitizer "sst-dumpi's programs on this library"

# build_on_peer NAME SOURCE
build_on_peer() {
    "$TEST_CC" -w -I"$TEST_PEER_DIR/include" -iquote "$GENERATED" "$2" -L"$TEST_PEER_DIR/lib" -lundumpi -o "$1"
}

# on_both COMMAND...: runs it in a directory for each library, and compares all that it prints and writes.
on_both() {
    local library
    for library in theirs ours; do
        rm -rf $library && mkdir $library
        (cd $library && LD_LIBRARY_PATH=../lib-$library "$@" >output 2>/dev/null) || fail "on $library: $*"
    done
    diff -r theirs ours >&2 || fail "the libraries differ on: $*"
}

ln -s "$TEST_PEER_DIR/lib" lib-theirs
ln -s "$TEST_LIB_DIR" lib-ours
expect_contains "$(LD_LIBRARY_PATH=lib-ours ldd "$TEST_PEER_DIR/bin/dumpi2ascii")" lib-ours/libundumpi.so.13

{
    echo '#include <dumpi/libundumpi/libundumpi.h>'
    echo '#include <dumpi/libundumpi/bindings.h>'
    echo '#include <stddef.h>'
    echo '#include <dumpi/common/funcs.h>'
    printf '%s\n' '#define SHOW(x) printf(#x " %ld\n", (long)(x));'
    echo 'int main(void) {'
    grep -ohP '^ +\KDUMPIO?_\w+' "$GENERATED"/dumpi/common/{constants,funclabels}.h | sed 's/.*/SHOW(&)/'
    printf 'SHOW(sizeof(%s))\n' dumpi_{time,status,perfinfo,sizeof,header,footer,keyval_record,outputs,profile} \
        libundumpi_{callbacks,cbpair}
    printf 'SHOW(offsetof(dumpi_profile, %s))\n' wall_time_offset sizelbl version membuf pos terminate_pos
    grep -oP 'dumpi_get_\w+_name' "$GENERATED/dumpi/common/constants.h" |
        sed 's/.*/for (int i = -2; i < 300; i++) puts(&(i));/'
    echo 'for (int i = 0; i <= DUMPI_END_OF_STREAM; i++) puts(dumpi_function_label(i));'
    echo 'return 0; }'
} >constants.c
build_on_peer constants constants.c
on_both ../constants
"$TEST_CC" "${OUR_HEADERS[@]}" constants.c -Llib-ours -lundumpi -o our_constants
expect_same_files <(LD_LIBRARY_PATH=lib-ours ./our_constants) theirs/output

for trace in "$CORPUS"/*/*.bin "$ACCEPTED/every_call-0000.bin"; do
    LD_LIBRARY_PATH=lib-ours "$TEST_PEER_DIR/bin/dumpi2ascii" -a "$trace" >text 2>/dev/null
    expect_same_files text "${trace%.bin}.txt"
done

build_on_peer copy "$TEST_DIR/classic_copy.c"
first_files
for trace in "${traces[@]}"; do
    on_both ../copy callbacks "$trace" copy.bin
    on_both ../copy single "$trace" copy.bin
done

ring=("$CORPUS"/ring/*.meta)
on_both "$TEST_PEER_DIR/bin/dumpi2dumpi" -M MPI_Irecv -C -i "${ring[0]%.meta}-0000.bin" -o copy.bin
texts=("$CORPUS"/conf-time-none/*-0000.txt)
on_both "$TEST_PEER_DIR/bin/ascii2dumpi" -o copy.bin "${texts[0]}"
# shellcheck disable=SC2016 # the inner shell expands them
on_both sh -c 'cp "$1"/*.meta "$1"/*.bin . && exec "$0" -i ./*.meta -o table -b mpi -c sends -s all -x sends' \
    "$TEST_PEER_DIR/bin/dumpistats" "$CORPUS/ring"
