# The oldest release of each library that dumpi works with, and a condition on its header that tells it.

include(CheckCSourceCompiles)

set(DUMPI_FLOOR_GLIBC 2.28 "__GLIBC_PREREQ(2, 28)")
set(DUMPI_FLOOR_XXHASH 0.8 "XXH_VERSION_NUMBER >= 800")
set(DUMPI_FLOOR_ZSTD 1.4 "ZSTD_VERSION_NUMBER >= 10400")
set(DUMPI_FLOOR_HWLOC 2.0 "HWLOC_API_VERSION >= 0x20000")
set(DUMPI_FLOOR_PAPI 5.0 "PAPI_VERSION_MAJOR(PAPI_VERSION) >= 5")
set(DUMPI_FLOOR_LIBDW 0.158 "sizeof &dwfl_module_addrinfo")
set(DUMPI_FLOOR_SIMGRID 3.27 "SIMGRID_VERSION >= 32700" simgrid/version.h
    ${PROJECT_SOURCE_DIR}/tools/simulate/replay/simgrid/library.h)
set(DUMPI_FLOOR_OTF2 3.0 "OTF2_VERSION_MAJOR >= 3")
set(DUMPI_FLOOR_BABELTRACE 2.0 "sizeof &bt_graph_create")
set(DUMPI_FLOOR_JANSSON 2.6 "JANSSON_VERSION_HEX >= 0x020600")

# dumpi_check_floor(RESULT NAME HEADER [DIRECTORY])
#
# Sets RESULT to "" if the library is new enough, and otherwise to the release that is needed. What follows the
# condition above are more headers that must compile.
function(dumpi_check_floor result name header)
    set(headers ${DUMPI_FLOOR_${name}})
    list(POP_FRONT headers release condition)
    list(PREPEND headers ${header})
    list(TRANSFORM headers REPLACE ".+" "#include <\\0>")
    list(JOIN headers "\n" source)
    set(CMAKE_REQUIRED_INCLUDES ${ARGN})
    set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    # The library may have been replaced since the last time.
    unset(is_new_enough CACHE)
    check_c_source_compiles("${source}\n_Static_assert(${condition}, \"too old\");" is_new_enough)
    if(is_new_enough)
        set(release "")
    endif()
    unset(is_new_enough CACHE)
    set(${result} "${release}" PARENT_SCOPE)
endfunction()
