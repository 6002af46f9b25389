# shellcheck shell=bash
# What the tests of sampled jobs share. program.c has the scenes.
# shellcheck source=../mpi/helpers.sh
source "$(dirname "$0")/../mpi/helpers.sh"
need_feature libdw
forbid_perf probe || skip "this kernel does not allow perf events"
export DUMPI_SAMPLING=enable

# play RANKS SCENE [ARGUMENT...]: in a new directory, of which it reads rank 0's samples.
play() {
    enter_directory "$2-$((++played))"
    run_traced "$1" sampling_program "${@:2}" 2>errors
    expect_equal "$(said errors)" "" "warnings"
    expect_sound .
    list_samples ./*-0000.bin >samples
}
played=0

# sampled_ms CONDITION: of the samples that meet this filter of jq.
sampled_ms() {
    jq --slurp "map(select($1).ns) | (add // 0) / 1e6 | round" samples
}

# expect_ms CONDITION MILLISECONDS: a virtual machine's stolen time and a thread's first moments blur the figure.
expect_ms() {
    expect_between "$(sampled_ms "$1")" $(($2 * 6 / 10)) $(($2 * 15 / 10)) "ms of samples with $1"
}
