#!/usr/bin/env bash
# Awkward places and names for the trace.
source "$(dirname "$0")/safety.sh"

# expect_whole_trace DIRECTORY
expect_whole_trace() {
    expect_success
    expect_equal "$(suffixes "$1")" "bin meta"
    expect_equal "$(count_calls "$1" --calls MPI_Wtime)" 20010
}

enter_directory missing
DUMPI_FILEROOT="a/b c/run" traced_alone safety_mishap chdir /
expect_whole_trace "a/b c"
expect_equal "$errors" ""
expect_match "$(ls "a/b c")" '^run-[0-9]{4}(\.[0-9]{2}){5}-0000\.bin'

enter_directory unwritable
touch file
errors=$(DUMPI_FILEROOT=file/run run_traced 2 safety_mishap nothing 2>&1)
expect_one_warning "cannot create the trace in $PWD/file: Not a directory. The job goes on untraced."
expect_equal "$(ls)" file
expect_failure 0 "no trace: cannot create the trace in $PWD/file" dumpi_run -o file/run -- safety_mishap nothing

# With the file's name, the path is longer than the system takes at once.
enter_directory long
part=$(printf 'd%.0s' {1..199})
deep=$part
while ((${#deep} < 3800)); do
    deep+=/$part
done
DUMPI_FILEROOT=$deep/$(printf 'n%.0s' {1..255}) traced_alone safety_mishap nothing
expect_one_warning "shortened"
(cd -P "$deep" && expect_whole_trace .)

enter_directory descriptors
traced_alone safety_mishap descriptors ../own
expect_whole_trace .
expect_equal "$(stat --format %s ../own)" 0 "bytes in the program's own file"

# Jobs of the coming seconds are there already, some without their .meta file.
enter_directory crowded
now=$(date +%s)
for ((second = now; second < now + 60; second++)); do
    name=dumpi-$(date --date @$second +%Y.%m.%d.%H.%M.%S)
    ((second % 2)) && echo other >"$name.meta" || echo other >"$name-0000.bin"
done
for job in 1 2 3; do
    TMPDIR=$TMPDIR/$job && mkdir "$TMPDIR"
    with_job_limits env "LD_PRELOAD=$(preload_list "$TEST_TRACER")" safety_mishap nothing &
done
wait
expect_equal "$(grep -lx other ./* | wc -l)" 60 "files of other jobs"
mapfile -t metas < <(grep -l numprocs ./*.meta)
expect_equal ${#metas[@]} 3 "runs"
for meta in "${metas[@]}"; do
    expect_equal "$(count_calls "$meta" --calls MPI_Wtime)" 20010
done
