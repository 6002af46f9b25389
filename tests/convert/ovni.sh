#!/usr/bin/env bash
# The export to ovni.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

sample_run
export_as ovni
first=ovni/loom.a_example/proc.4100 second=ovni/loom.b/proc.2
expect_equal "$(echo ovni/*/*/*)" "$first/thread.4100 $first/thread.4101 $second/thread.2"
expect_equal "$(tail -n +2 ovni/clock-offsets.txt | xargs)" "0 a_example 0 0.0 0.0 1 b 500 500.0 7.0"
expect_equal "$(jq -c '.ovni | [.rank, .nranks, .loom_cpus, .mark."1".labels[], .mark."0".labels."56"]' \
    $first/thread.4100/stream.json)" \
    '[0,2,[{"index":0,"phyid":2},{"index":1,"phyid":3}],"solve \"x\"","MPI_Gatherv"]'

# The second thread has the second CPU, a mark for its call, and one for its 8 bytes.
expect_equal "$(list_export ovni $first/thread.4101/stream.obs | sed 's/ 1000000*/ /' | paste -sd ,)" \
    "header 1,OHx 1000 1,OM[ 10000 0 1,OM[ 10000 2 8,MS[ 10000,MS] 10100,OM] 10100 0 1,OM] 10100 2 8,OHe 10100"
# A barrier directly inside another has only a mark.
expect_equal "$(list_export ovni $first/thread.4100/stream.obs | awk '/^M/ { print $1 }' | xargs)" \
    "MUi MUI MS[ MS] Ms[ Ms] MW[ MW] MS[ MS] MDg MDG MCb MCB MUf MUF"
# This host's clock is 500 ns behind, and its rank is not bound.
expect_equal "$(list_export ovni $second/thread.2/stream.obs | sed -n 2p)" "OHx 100000000500 -1"
emulate 3
if with_peer ovni; then
    expect_equal "$(awk -F : '$7 == 25 && $8 == 31 { print $6 }' ovni/thread.prv | xargs)" "8000 8000" "MPI_Gather"
fi

export_as ovni --layout v1
expect_equal "$(echo $first/*)" "$first/metadata.json $first/thread.4100 $first/thread.4101"
expect_equal "$(jq -c '[.version, .app_id, .rank, (.cpus | length)]' $first/metadata.json)" "[1,1,0,2]"
expect_equal "$(list_export ovni $first/thread.4101 | cut -c 1-3 | xargs)" "OHx MS[ MS] OHe"
expect_failure 2 "not 'v2'" dumpi convert --to ovni --layout v2 t -o x

# Ranks that share a core and a pid, on a host with a name that is a path, in a deep recursion.
ranks=()
for rank in 0 1; do
    ranks+=("rank $rank host=../x" "property pid 1" "property placement.cpus 5" "property placement.bound 1"
        "Function_enter fn=1 @repeat=600" "Barrier comm=2" "end finalize")
done
make_trace crowded 2 "${ranks[@]}"
TRACE=. export_as ovni
expect_equal "$(list_export ovni ovni/loom.___x/proc.[12]/*/stream.obs | awk '$1 == "OHx" { print $3 }' | xargs)" "0 -1"
expect_equal "$(list_export ovni ovni/*/proc.1/*/stream.obs | grep -c '^MCb')" 1 "calls under the recursion"
emulate 2
