#!/usr/bin/env bash
# No tool replaces a file of what it reads, or writes one that more people can read.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

umask 022
rank() { printf '%s\n' "rank $1" Init "Barrier comm=2" Finalize; }
mkdir t
{ rank 0 && echo "end finalize" && rank 1 && echo "end finalize" && rank 2; } | scripted_trace t/t 3
dumpi recover --ranks 0 t >/dev/null
cp -r t before
ln -s t/t-0001.bin link
ln t/t-0001.bin twin

for victim in t/t-0000.bin t/t-0001.bin t/t-0002.live t/t.meta t/../t/t-0002.bin twin; do
    for source in t t/t-0000.bin; do
        expect_failure 1 "belongs to the input" dumpi convert --force --to chrome $source -o $victim
        expect_failure 1 "belongs to the input" dumpi report --force $source -o $victim
    done
    expect_failure 1 "belongs to the input" dumpi2dumpi -i t/t-0000.bin -o $victim
done
expect_failure 1 "belongs to the input" dumpi report --force link -o t/t-0001.bin
expect_failure 1 "belongs to the input" dumpi report --force --ranks 0 t -o t/t-0001.bin
for command in pack unpack flatten; do
    expect_failure 1 "belongs to the input" dumpi $command --force t -o t/t
done
expect_failure 1 "belongs to the input" dumpi2dumpi -I t/t.meta -o t/t
ln -s t/t-0001.bin table-bin0-0.tbl
expect_failure 10 "belongs to the input" dumpistats -i t/t.meta -o table
dumpi convert --to heph t -o source-0000.bin 2>/dev/null
expect_failure 1 "belongs to the input" dumpi convert --force --to dumpi source-0000.bin -o source
diff -r t before || fail "a tool has changed its input"

# Any other file is replaced, also one beside the trace.
echo old >t/page.html
dumpi report --force t -o t/page.html >/dev/null 2>&1
expect_contains "$(head -n 1 t/page.html)" html
rm t/page.html

# write_all: everything that can be made of ./t, in ./out.
write_all() {
    rm -rf out
    for format in otf2 ctf heph ovni paraver perfetto chrome simgrid; do
        [[ $format != otf2 ]] || have_feature otf2 || continue
        dumpi convert --to $format t -o out/$format
    done
    dumpi convert --to dumpi out/heph -o out/import/t
    dumpi report t -o out/page.html
    dumpi pack t -o out/packed/
    dumpi unpack out/packed -o out/unpacked/
    dumpi flatten t -o out/flat/
    dumpi2dumpi -I t/t.meta -o out/copy
    dumpi2dumpi -i t/t-0001.bin -o out/one.bin
    dumpistats -i t/t.meta -o out/table
    dumpi2ascii t/t-0001.bin >text
    chmod --reference t/t-0001.bin text
    ascii2dumpi -o out/parsed.bin text
} >/dev/null

# modes: those of the files in ./out, and then of its directories.
modes() {
    echo "$(find out -type f -printf '%m\n' | sort -u | xargs) $(find out -type d -printf '%m\n' | sort -u | xargs)"
}

dumpi recover t >/dev/null
write_all
expect_equal "$(modes)" "644 755"
chmod 640 t/*
write_all
expect_equal "$(modes)" "640 750"
chmod 600 t/*
write_all
expect_equal "$(modes)" "600 700"
rm t/t.meta
dumpi recover t >/dev/null
expect_equal "$(stat -c %a t/t.meta)" 600

# One closed rank is enough.
chmod 644 t/t-000[02].bin t/t.meta
dumpi report t -o page.html >/dev/null
expect_equal "$(stat -c %a page.html)" 600

# Names stay text in a spreadsheet.
make_trace formulas 1 "rank 0 counter==C" "name 1 =1+2" "name 2 +1" "name 3 -1" "name 4 @SUM(1)" "name 5 %20=1" "name 6 a;=1" "name 7 plain" \
    "$(for key in {1..7}; do printf '%s\n' "Function_enter fn=$key" "Function_exit fn=$key @gap=$((9000 - 1000 * key))"; done)" "end finalize"
expect_equal "$(dumpi stats --by region --format csv . 2>/dev/null | cut -d , -f 1 | paste -sd ' ')" \
    "name \"'=1+2\" \"'+1\" \"'-1\" \"'@SUM(1)\" \"' =1\" \"a;=1\" plain"
for command in "stats --by region" "stats --by rank" dump; do
    # shellcheck disable=SC2086
    expect_equal "$(dumpi $command --format csv . 2>/dev/null | matching -cE '(^|,)"?[=+@]')" 0 "formulas in $command"
done

expect_failure 1 "No such file" dumpi check --strict nowhere
expect_equal "$(exits 1 dumpi check --strict nowhere 2>/dev/null)" ""
