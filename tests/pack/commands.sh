#!/usr/bin/env bash
# dumpi pack and dumpi unpack, and the other commands on what they write.
# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

exchange() {
    echo "rank $1"
    echo MPI_Init
    for ((i = 0; i < 300; i++)); do
        echo "MPI_Irecv count=$i datatype=9 source=$((1 - $1)) tag=1 comm=2 request=$((i + 2))"
        echo "MPI_Send count=$i datatype=9 dest=$((1 - $1)) tag=1 comm=2"
        echo "MPI_Wait request=$((i + 2)) status=$((1 - $1))/1/$((4 * i))"
    done
    printf '%s\n' MPI_Finalize "end finalize"
}

make_trace run 2 "$(exchange 0)" "$(exchange 1)"
printf '%s\n' numprocs=2 fileprefix=t runid=000000000000abcd mine=kept >t.meta
chmod 600 t-0001.bin
cd ..

expect_match "$(dumpi pack run -o packed/)" '^packed/t.meta: 2 ranks, .* KiB from .* KiB, [0-9.]+ times smaller$'
expect_equal "$(stat -c %a packed/t-0001.bin)" 600 "who may read the copy"
dumpi pack --jobs 1 run -o serial/ >/dev/null
diff -r packed serial || fail "the number of jobs matters"
expect_match "$(dumpi unpack packed -o plain/)" '^plain/t.meta: 2 ranks, '
diff -r plain run || fail "the run is not restored"

for command in "dump --format jsonl" "dump --from 300us --to 310us" "stats --format json" "matrix --format json" \
    "waits --format json"; do
    # shellcheck disable=SC2086 # the words are its options
    expect_equal "$(dumpi $command packed)" "$(dumpi $command run)" "$command"
done
expect_equal "$(count_calls packed --from 299.5us --to 310.5us)" 22
expect_equal "$(read_callbacks packed/t-0000.bin)" "$(read_callbacks run/t-0000.bin)" "sst-dumpi's API"
expect_equal "$(read_callbacks packed/t-0000.bin | jq .calls)" 902
dumpi check packed >/dev/null
expect_match "$(dumpi info packed)" 'Format +packed'
expect_equal "$(dumpi info --format json packed | jq -c '.traces[0] | [.packed, .plain_bytes]')" \
    "[true,$(stat -c %s run/t-0000.bin)]"

# A new name, and nothing overwritten unasked.
dumpi pack run -o named/app >/dev/null
expect_equal "$(xargs <named/app.meta)" "numprocs=2 fileprefix=app runid=000000000000abcd mine=kept"
expect_failure 1 "exists; --force replaces it" dumpi pack run -o named/app
expect_failure 1 "belongs to the input" dumpi pack --force --remove run -o run/
expect_failure 2 "name the output with -o" dumpi pack run
expect_failure 2 "divides a second" dumpi pack --time-resolution 7us run -o x
expect_equal "$(cd run && files_here)" "t-0000.bin t-0001.bin t.meta"

dumpi pack --force --time-resolution 1us run -o named/app >/dev/null
expect_contains "$(dumpi info named)" "they are rounded down to 1000 ns"
expect_equal "$(query_trace named 'map(.start_ns % 1000 + .end_ns % 1000) | [length, add]')" "[1804,0]"

# The original goes only when asked, and only if all went well.
dumpi pack --remove plain -o moved/ >/dev/null
expect_equal "$(ls plain)" ""
diff -r moved packed || fail "--remove changes the result"
flip_bit moved/t-0001.bin 400
expect_failure 1 "moved/t-0001.bin: offset" dumpi unpack --remove moved -o lost/
expect_failure 1 "packet 1, of 902 calls: its checksum is wrong" dumpi check moved
expect_equal "$(cd moved && files_here)" "t-0000.bin t-0001.bin t.meta"
[[ ! -e lost ]] || fail "a failure left output"
rm serial/t-0001.bin
expect_failure 1 "--salvage" dumpi unpack serial -o half/
expect_failure 1 "the original is not whole, and so it stays" dumpi unpack --salvage --remove serial -o half/
expect_file serial/t-0000.bin half/t-0000.bin

# So many ranks share descriptors and memory when they are read together.
make_trace crowd 520 "$(printf 'rank %d\nMPI_Init\nMPI_Barrier comm=2\nMPI_Finalize\nend finalize\n' {0..519})"
dumpi pack . -o ../crowd-packed/ >/dev/null
expect_equal "$(dumpi waits --format json ../crowd-packed)" "$(dumpi waits --format json .)"
expect_contains "$(dumpi check ../crowd-packed)" "1,560 calls"

make_trace killed 1 "rank 0" MPI_Init
expect_failure 1 "run \`dumpi recover\` first" dumpi pack . -o packed/
