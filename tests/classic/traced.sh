#!/usr/bin/env bash
# A real job's newer calls, through sst-dumpi's API and through text.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

run_traced 2 classic_halo
trace=(./*-0001.bin)
classic_copy callbacks "${trace[0]}" copy >/dev/null
brief_calls copy >calls
expect_equal "$(grep -c '^Comm_split oldcomm=2 color=0 key=1 newcomm=4$' calls)" 1
expect_equal "$(grep -c '^Recv count=1024 datatype=14 source=0 tag=[0-9] comm=2' calls)" 10
expect_equal "$(grep -c '^Allreduce count=1 datatype=14 op=3 comm=4$' calls)" 10
expect_equal "$(grep -oP '^Waitall count=1 requests=\K\S+' calls)" "$(grep -oP '^Isend .* request=\K\S+' calls)"
expect_equal "$(wc -l <calls)" 56

dumpi2ascii -a "${trace[0]}" >text
ascii2dumpi -o again text
expect_same_files <(dumpi2ascii -a again) text
