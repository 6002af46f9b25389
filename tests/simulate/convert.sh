#!/usr/bin/env bash
# What `dumpi convert` does for every format, and the export to SimGrid.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

scripted_run pair "Isend count=8 dest=1 tag=3 request=2; Allreduce count=16 op=3 @gap=2000100; Wait request=2" \
    "Recv count=8 source=-1 tag=3 status=0/3/8; Allreduce count=16 op=3"
expect_failure 0 "smpirun -np 2 -platform out/platform.xml" dumpi convert --to simgrid t -o out
expect_equal "$(cd out && files_here)" "hosts.txt list.txt platform.xml rank-0000.txt rank-0001.txt"
expect_equal "$(xargs -d '\n' printf '%s|' <out/rank-0000.txt)" "0 init|0 sleep 0.000000900|0 isend 1 3 8|\
0 sleep 0.002000000|0 allreduce 16 0|0 sleep 0.000000900|0 wait 0 1 3|0 sleep 0.000000900|0 finalize|"

expect_failure 1 "exists; --force replaces it" dumpi convert --to simgrid t -o out
touch out/mine out/rank-0009.txt
dumpi convert --force --compute --to=simgrid --to 1ms t -o out 2>/dev/null
expect_equal "$(cd out && files_here)" "hosts.txt list.txt mine platform.xml rank-0000.txt rank-0001.txt"
expect_equal "$(xargs <out/rank-0001.txt)" "1 init 1 compute 900 1 recv 0 3 8 1 compute 1800 1 finalize"

expect_failure 2 "name a format with --to" dumpi convert t -o x
expect_failure 2 "not 'simgird'" dumpi convert --to simgird t -o x
expect_failure 1 "Not a directory" dumpi convert --to simgrid t -o out/mine
mkdir -p odd/list.txt
expect_failure 1 "odd/list.txt exists and is not a regular file" dumpi convert --force --to simgrid t -o odd
expect_failure 1 "cannot write to new/rank-0000.txt: File too large" \
    bash -c 'ulimit -f 0; dumpi convert --to simgrid t -o new'
rm t/t-0001.bin
expect_failure 1 "nothing was written" dumpi convert --to simgrid t -o new
expect_equal "$(find . -mindepth 1 -maxdepth 1 -printf '%P\n' | sort | xargs)" "odd out t"

# A signal leaves nothing behind either.
scripted_run stopped "Barrier @repeat=400000" "Barrier @repeat=400000"
env dumpi convert --to simgrid --collectives expand t -o new/deep & # not the watched one, so that $! is the program
until compgen -G 'new/deep/.dumpi-*' >/dev/null; do kill -0 $!; done
kill -TERM $!
status=0
wait $! || status=$?
expect_equal $status $((128 + 15)) "the status after SIGTERM"
expect_equal "$(ls -A)" t
