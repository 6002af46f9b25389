#!/usr/bin/env bash
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# rank_script RANK
rank_script() {
    printf '%s\n' "rank $1 counter=C" "property clock.init 1%20$1%200" "keyval a b" "keyval c d" "name 5 region" \
        "address 7 9 app ab" "skipped Iprobe 4" "define datatype 128 pair 16" "define comm 4 copy 70 Comm_dup 2 0 $1 2 0" \
        "Comm_dup comm=2 newcomm=4" "Function_enter fn=5" "Iprobe source=-1 tag=-1 comm=4 flag=0 @repeat=3" \
        "Sendrecv_replace_c count=5000000000 datatype=128 dest=$((1 - $1)) sendtag=0 source=-1 recvtag=0 comm=4 status=$((1 - $1))/0/80000000000 @site=7" \
        "File_open comm=2 filename=x amode=10 info=0 @error=42" "Function_exit fn=5" "Finalize" "end finalize"
}

make_trace own 2 "$(rank_script 0)" "$(rank_script 1)"
dumpi2dumpi -p -I t -o copies/same
expect_equal "$(dumpi dump --format jsonl copies/same.meta)" "$(dumpi dump --format jsonl .)"
expect_equal "$(dumpi2ascii -a copies/same-0001.bin)" "$(dumpi2ascii -a t-0001.bin)"
dumpi check copies/same.meta >/dev/null

dumpi2dumpi -U -F -m MPI_Sendrecv_replace_c --with-mpi MPI_Finalize -C --skip-statuses -i t-0000.bin -o few
text=$(dumpi2ascii -a few)
expect_equal "$(grep -oP '^\w+(?= entering at walltime 1.*cputime 0.000000000)' <<<"$text" | xargs)" "MPI_Sendrecv_replace_c MPI_Finalize"
for part in "status=<IGNORED>" "MPI_Iprobe called 7 times and ignored 7 times" "Performance counters: 0" \
    "MPI_ALL_FUNCTIONS called 10 times and ignored 9 times"; do
    expect_contains "$text" "$part"
done
expect_lacks "$text" "region"

expect_failure 0 "Usage: dumpi2dumpi" dumpi2dumpi -h
expect_failure 3 "name the output" dumpi2dumpi -i t-0000.bin
expect_failure 3 "no MPI function MPI_Sned" dumpi2dumpi -M MPI_Sned -i t-0000.bin -o few
expect_failure 3 "only one input" dumpi2dumpi -i t-0000.bin -I t -o few
expect_failure 4 "name the input" dumpi2dumpi -o few
expect_failure 9 "missing.bin: No such file" dumpi2dumpi -i missing.bin -o few
expect_failure 10 "missing.meta" dumpi2dumpi -I missing.meta -o few
expect_failure 1 "belongs to the input" dumpi2dumpi -I t -o t
flip_bit t-0001.bin 200
expect_failure 1 "checksum" dumpi2dumpi -I t -o copies/same
expect_equal "$(dumpi2ascii -a few)" "$text"
dumpi check copies/same.meta >/dev/null
rm copies/same-0001.bin
expect_failure 9 "rank 1 of 2 is missing" dumpi2dumpi -I copies/same.meta -o other

enter_directory corpus
first_files
! with_peer shared || traces+=("$CORPUS"/probes/*.bin)
for trace in "${traces[@]}"; do
    dumpi2dumpi -p -i "$trace" -o copy.bin
    expect_same_files <(dumpi2ascii -HSKPAX copy.bin | sed 1d) <(dumpi2ascii -HSKPAX "$trace" | sed 1d)
done

# sst-dumpi's own copies lack the statuses and have a wrong total.
# expect_like COPY TEXT
expect_like() {
    expect_same_files <(dumpi2ascii -a "$1" | grep -v ^MPI_ALL_) <(grep -v ^MPI_ALL_ "$CORPUS/tools/$2")
}
dumpi2dumpi --skip-statuses -F -m MPI_Init -m MPI_Init_thread -m MPI_Isend -m MPI_Finalize -C -i "$CORPUS"/ring/*-0000.bin -o filtered.bin
expect_like filtered.bin filtered.txt
if ! with_peer shared; then
    expect_contains "$(dumpi2ascii -F filtered.bin)" "MPI_ALL_FUNCTIONS called 14 times and ignored 9 times"
    exit
fi
expect_contains "$(dumpi2ascii -F filtered.bin)" "MPI_ALL_FUNCTIONS called 17 times and ignored 12 times"
dumpi2dumpi --skip-statuses -M MPI_Iprobe -W -I "$CORPUS"/conf-time-full/*.meta -o set
expect_like set-0001.bin set-0001.txt
expect_same_files set.meta "$CORPUS/tools/set.meta"
