#!/usr/bin/env bash
# What bash offers for commands, options, their values and traces.
source "$(dirname "$0")/../support/test.sh"

completions=$TEST_BUILD_DIR/share/bash-completion/completions

# offers WORD...: for the last word, in a shell that has loaded only the file of the first.
offers() {
    bash -u -c 'source "$0/$1"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        read -r _ _ function _ < <(complete -p "$1")
        "$function"; printf "%s\n" "${COMPREPLY[@]}"' "$completions" "$@" | sort | paste -sd ' '
}

mapfile -t commands < <(dumpi --help | awk '/^  [a-z]+  / { print $1 }' | sort)
expect_equal "$(offers dumpi "")" "${commands[*]}"
expect_equal "$(offers dumpi help fl)" flatten
expect_equal "$(offers dumpi --v)" --version
for command in "${commands[@]}"; do
    expect_equal "$(offers dumpi "$command" --)" \
        "$(dumpi "$command" --help | grep -oP '^  (-.,|   ) \K--[a-z0-9-]+' | sort | paste -sd ' ')" "options of $command"
done
for program in "$TEST_BUILD_DIR"/bin/*; do
    expect_match " $(offers "${program##*/}" -) " " (-h|--help) " "options of $program"
done
if [[ -e $TEST_BUILD_DIR/bin/dumpi-mpi ]]; then
    expect_equal "$(offers dumpi-mpi "")" "check convert flatten matrix pack recover stats unpack"
    expect_equal "$(offers dumpi-mpi stats --format "")" "csv json text"
fi
expect_equal "$(offers dumpi2dumpi --skip-)" "--skip-cpu-time --skip-mpi --skip-perfctrs --skip-statuses --skip-wall-time"

expect_equal "$(offers dumpi dump --format "")" "csv jsonl text"
expect_equal "$(offers dumpi info --format = j)" json
expect_equal "$(offers dumpi info --format =)" "json text"
expect_equal "$(offers dumpi convert --to sim)" simgrid

mkdir traces
touch "a run.meta" "a run-0000.bin" notes.txt
expect_equal "$(offers dumpi info --all "")" "a run.meta traces"
expect_equal "$(offers dumpi info --ranks "")" ""
expect_equal "$(offers dumpi run -o out -- dumpi2as)" dumpi2ascii
expect_equal "$(offers dumpi run --conf = my.conf dumpi2as)" dumpi2ascii
expect_equal "$(offers dumpi run -o out --li)" --library
expect_equal "$(offers dumpi run -- mpirun --li)" ""
