#!/usr/bin/env bash
# Paths find their partners in another build, and names stay text.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# program PATH_OF_SUM SITE WORK
program() {
    at "$1" 10 1 "$SUM @repeat=3"
    at "output+$2" "$3" 1 "$BARRIER"
}

# Another site, and a function that has been inlined or renamed.
write_run base 1 program solve/dot 1 20
write_run inlined 1 program solve 2 25
expect_changes output:Barrier:5:0:0:0 base inlined

# stripped NAME BUILD START...: main has a callee at each START. They call MPI as `kinds` says, `counts` times.
stripped() {
    local starts=("${@:3}") index
    make_trace "$1" 1 "rank 0" "define datatype 9 - 4" "address 1001 1 /absent/app $2" "frame 1 0 1001 1000" "$(
        for index in "${!starts[@]}"; do
            echo "address $((1001 + starts[index])) $((1 + starts[index])) /absent/app $2"
            echo "frame $((index + 2)) 1 $((1001 + starts[index])) $((1000 + starts[index]))"
            echo "path $((index + 1)) $((index + 2))"
            echo "${kinds[index]} @path=$((index + 1)) @repeat=${counts[index]} @gap=0 @ns=0"
        done)" Finalize "end finalize"
    cd "$TEST_SCRATCH"
}

kinds=("$SUM" "$SUM" "$BARRIER") counts=(10 20 5)
stripped first aa 256 512 768
# Each function now lies where the next did. There is a new one, and the second makes more calls.
kinds=("$SIZE" "$SUM" "$SUM" "$BARRIER") counts=(7 10 23 5)
stripped rebuilt bb 256 512 768 1024
expect_changes "app+0x100:Comm_size:0:0:7:0 app+0x300:Allreduce:0:0:3:0" first rebuilt 2>/dev/null
# Within one build, other addresses are other functions.
kinds=("$SUM" "$SUM" "$BARRIER") counts=(10 23 5)
stripped same_build aa 256 640 768
expect_changes "app+0x280:Allreduce:0:0:23:0 app+0x200:Allreduce:0:0:-20:0" first same_build 2>/dev/null

# Against a run with no paths, only the MPI functions are compared.
make_trace bare 1 "rank 0" "define datatype 9 - 4" "Init @ns=1000000" "$SUM @repeat=4 @gap=11000000 @ns=1000000" \
    "$BARRIER @gap=21000000 @ns=1000000" "Finalize @gap=1000000" "end finalize"
cd "$TEST_SCRATCH"
expect_changes :Allreduce:10:1:1:0 base bare
expect_match "$(answer '.caveats[].text' base bare)" "^in bare, the trace has no call sites"

# A profile, against itself and a trace.
trace_with_paths profile 3 "$(<"$TEST_DIR/../analysis/profile.script")"
cd "$TEST_SCRATCH"
expect_equal "$(answer '.changes' profile profile)" "[]"
expect_equal "$(answer '.changes[] | select(.call == "MPI_Bcast") | [.frames, .delta_count]' base profile)" \
    "$(dumpi stats --by path --format json profile | jq -c '[["main", "share"], ([.by_path[] | select(.call == "MPI_Bcast").count] | add)]')"

# Long paths keep their function and what tells them apart.
deep=$(printf 'level_%d/' {1..20})
twins() {
    at "left/${deep}inner" "$1" 0 "$BARRIER"
    at "right/${deep}inner+2" "$1" 0 "$BARRIER"
}
write_run twins 1 twins 10
write_run slow_twins 1 twins 20
for columns in 40 70 120; do
    expect_width $columns "$(COLUMNS=$columns dumpi compare twins slow_twins | grep '  ')"
    expect_width $columns "$(COLUMNS=$columns dumpi compare --all twins slow_twins | grep '  ')"
done
expect_match "$(dumpi compare twins slow_twins)" " left > \.\.\. > [^"$'\n'"]*inner > MPI_Barrier.* right > \.\.\. > "

mkdir $'a\e[2J"<'
mv base $'a\e[2J"</script>'
capture dumpi compare $'a\e[2J"</script>' inlined -o page.html
expect_contains "$output" 'longer than a\x1b[2J"</script> ('
expect_lacks "$output" $'\e'
expect_equal "$(sed -n 's|^<script id="data" type="application/json">\([^<]*\)</script>$|\1|p' page.html | jq -r '.runs[0].name')" \
    $'a\e[2J"</script>'
