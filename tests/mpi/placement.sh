#!/usr/bin/env bash
# Where each rank runs, on a made-up machine whose every CPU is a core in a package with a NUMA node of its own.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_feature hwloc
need_command taskset
{ taskset -c 0 true && taskset -c 1 true; } 2>/dev/null || skip "CPUs 0 and 1 are not both available"

printf '%s\n' "mesh_size 4x4x2" "mesh_file $PWD/mesh" >dumpi.conf
printf '%s\n' "elsewhere 0 0 0" "$HOSTNAME 1 3 0" >mesh
rank=(env HWLOC_SYNTHETIC="package:2 numa:1 core:1 pu:1" "${TRACED[@]}" mpi_barriers)
launch -n 1 taskset -c 0 "${rank[@]}" : -n 1 taskset -c 1 "${rank[@]}" : \
    -n 1 taskset -c 1 env DUMPI_MESH_COORDINATES=3,2,1 "${rank[@]}"

expect_lines "$(query_info . '.traces[] | [.host, .properties["placement." + ("bound", "cpus", "cores", "packages", "numa")],
        .mesh_coordinates, .mesh_size | tostring] | join(" ")')" \
    "$HOSTNAME 1 0 0 0 0 [1,3,0] [4,4,2]" "$HOSTNAME 1 1 1 1 1 [1,3,0] [4,4,2]" "$HOSTNAME 1 1 1 1 1 [3,2,1] [4,4,2]"
expect_equal "$(query_info . '.traces | map(.properties.topology // "" | [scan("type=\"Package\"")] | length)')" \
    "[2,0,0]" "packages in each rank's topology"
expect_contains "$(dumpi info .)" "ranks 1-2 share core 1 on $HOSTNAME"
expect_contains "$(dumpi2ascii -H ./*-0002.bin)" $'meshdim=3\nmeshsize=[4, 4, 2]\nmeshcrd=[3, 2, 1]'

# The tracer loads none of hwloc's plugins. Any library will do for one. Open MPI keeps them loaded in an unbound rank.
export OMPI_MCA_hwloc_base_binding_policy=core
enter_directory plugins
cp "$TEST_BUILD_DIR/tests/lib/libmpi_sites_library.so" hwloc_planted.so
plugin_loads() {
    launch -n 1 env HWLOC_PLUGINS_PATH="$PWD" LD_DEBUG=files "$@" mpi_barriers 2>&1 |
        awk '/hwloc_planted.* dynamically loaded/ { loads++ } END { print loads + 0 }'
}
expect_equal "$(plugin_loads "${TRACED[@]}")" "$(plugin_loads)" "loads of the plugin"
expect_contains "$(query_info . '.traces[0].properties.topology')" 'type="PU"'
