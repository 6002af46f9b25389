#!/usr/bin/env bash
# The export to Paraver.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

sample_run
export_as paraver
expect_equal "$(check_paraver)" "26 3 60"
expect_lines paraver.prv <<'END'
#Paraver (14/11/2023 at 22:15):5000010101_ns:2(2,1):1:2(2:1,1:2),2
c:1:2:2:2:1
1:1:1:1:1:3000:3100:4
2:1:1:1:1:3000:50000001:1
2:1:1:1:1:3100:50000001:0
1:1:1:1:1:3100:4000:1
3:1:1:1:1:4000:4000:3:1:2:1:2000:6100:12:6
3:2:1:1:2:9000:9000:3:1:2:1:9000:9700:8:8
2:1:1:1:1:8000:50100002:12
2:1:1:1:1:100:42000000:15
1:1:1:1:1:10400:10600:15
END
expect_lines paraver.pcf <<'END'
4 Blocking Send
1 MPI_Send
1 solve "x"
0 42000000 CYCLES
END
expect_equal "$(tail -n 4 paraver.row | paste -sd ,)" "LEVEL THREAD SIZE 3,rank 0 thread 0,rank 0 thread 3,rank 1 thread 0"

export_as paraver --ranks 1
expect_equal "$(check_paraver) $(head -n 1 paraver.prv | cut -d : -f 4-)" "13 0 0 1(1):1:1(1:1),2"
export_as paraver --from 5us --to 9500ns
expect_equal "$(check_paraver)" "10 1 8"
