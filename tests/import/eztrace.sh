#!/usr/bin/env bash
# A program traced by EZTrace and by us has one matrix.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_command eztrace
need_feature otf2
need_open_mpi
[[ $TEST_MPIEXEC == /usr/bin/* ]] || skip "EZTrace is built for another MPI"

mkdir ours
(cd ours && run_traced 2 plain_traffic)
run_untraced 2 eztrace -t openmpi plain_traffic >eztrace.txt 2>&1
import plain_traffic_trace
expect_equal "$(edges back)" "0>1:5:660 1>0:4:260"
expect_equal "$(edges back)" "$(edges ours)"
expect_equal "$(edges back --traffic collective)" "$(edges ours --traffic collective)"

# EZTrace does not record how MPI_Irecv ends.
expect_contains "$errors" "what some receives got; when some requests completed"
expect_contains "$(caveats stats)" imported
expect_equal "$(dumpi stats --format json back | jq -c '.calls | [.MPI_Irecv.count, .MPI_Irecv.bytes_received, .MPI_Recv.bytes_received]')" \
    "[8,null,400]"
dumpi waits back >/dev/null
dumpi report back -o report.html
dumpi flatten back -o flat/t
! have_feature simgrid || dumpi replay back >/dev/null
