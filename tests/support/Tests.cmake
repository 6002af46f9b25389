# Functions that add tests. Labels choose what each kind of build runs:
#   mpi      starts MPI jobs; left out where there is no tracer, and all that a second MPI's build runs
#   threads  what the ThreadSanitizer build runs
#   fuzz     what the libFuzzer build runs
#   slow     left out of sanitizer builds in CI

# Peers are what no distribution has: other projects' programs, and the folder of their samples beside the checkout.
set(DUMPI_SST_PREFIX "" CACHE PATH "An installed sst-dumpi, whose reader then checks the traces")
set(DUMPI_CODES_PREFIX "" CACHE PATH "An installed CODES, which then replays flattened traces")
set(DUMPI_OVNI_PREFIX "" CACHE PATH "An installed ovni, whose emulator then checks the exports")
set(DUMPI_HEPH_PREFIX "" CACHE PATH "A directory with Heph's bin/convert_trace, which then checks the exports")
set(DUMPI_PERFETTO_DIR "" CACHE PATH "A build of Perfetto's web UI, whose trace processor then checks the exports")

# dumpi_add_skip(NAME REASON [LABEL...])
# Stands for tests that this build cannot have.
function(dumpi_add_skip name reason)
    add_test(NAME ${name} COMMAND bash -c "echo \"SKIP: $0\" && exit 77" "${reason}")
    set_tests_properties(${name} PROPERTIES LABELS "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

set(peers sst codes ovni heph perfetto)
set(peer_options DUMPI_SST_PREFIX DUMPI_CODES_PREFIX DUMPI_OVNI_PREFIX DUMPI_HEPH_PREFIX DUMPI_PERFETTO_DIR)
foreach(peer option IN ZIP_LISTS peers peer_options)
    set(peer_directory_${peer} ${${option}})
    if(NOT ${option})
        dumpi_add_skip(with_${peer} "${option} is not set")
    endif()
endforeach()
get_filename_component(peer_directory_shared ${PROJECT_SOURCE_DIR}/../shared/formats ABSOLUTE)
if(NOT IS_DIRECTORY ${peer_directory_shared})
    unset(peer_directory_shared)
    dumpi_add_skip(with_shared "there is no ../shared/formats")
endif()
if(NOT TARGET dumpi)
    dumpi_add_skip(mpi "the build has no MPI")
endif()

# The optional libraries that the build has, for have_feature.
get_property(optional_libraries GLOBAL PROPERTY DUMPI_OPTIONAL_LIBRARIES)
set(features "")
foreach(feature babeltrace hwloc jansson libdw otf2 papi simgrid zstd)
    string(TOUPPER ${feature}_LIBRARY library)
    if(${library} AND ${library} IN_LIST optional_libraries)
        list(APPEND features ${feature})
    endif()
endforeach()

# dumpi_add_shell_test(NAME SCRIPT [ARGS ...] [LABELS ...] [TIMEOUT SECONDS] [PEERS ... [ONLY_WITH_PEERS]])
# SCRIPT is a bash script that sources support/test.sh. With each of PEERS that is at hand it runs again, as
# NAME_with_PEER; a peer that is not has the skipped test with_PEER.
function(dumpi_add_shell_test name script)
    cmake_parse_arguments(PARSE_ARGV 2 test ONLY_WITH_PEERS TIMEOUT "ARGS;LABELS;PEERS")
    if("mpi" IN_LIST test_LABELS AND NOT TARGET dumpi)
        return()
    endif()
    if(NOT test_TIMEOUT)
        set(test_TIMEOUT 180)
    endif()
    get_filename_component(script ${script} ABSOLUTE)
    if(NOT test_ONLY_WITH_PEERS)
        dumpi_add_run_of_script(${name} "")
    endif()
    foreach(peer IN LISTS test_PEERS)
        if(peer_directory_${peer})
            dumpi_add_run_of_script(${name}_with_${peer} ${peer})
        endif()
    endforeach()
endfunction()

# Part of dumpi_add_shell_test, whose variables it reads.
function(dumpi_add_run_of_script name peer)
    add_test(NAME ${name} COMMAND bash ${script} ${test_ARGS})
    set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT ${test_TIMEOUT} SKIP_RETURN_CODE 77
        ENVIRONMENT "TEST_BUILD_DIR=${PROJECT_BINARY_DIR};TEST_PEER=${peer};TEST_PEER_DIR=${peer_directory_${peer}}")
    if("slow" IN_LIST test_LABELS)
        set_tests_properties(${name} PROPERTIES COST 10) # starts first, so that it does not end alone
    endif()
endfunction()

# dumpi_add_program_test(TARGET [ARGS ...] [LABELS ...])
# A program that is a test by itself.
function(dumpi_add_program_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "ARGS;LABELS")
    dumpi_add_shell_test(${name} ${PROJECT_SOURCE_DIR}/tests/support/program.sh ARGS $<TARGET_FILE:${name}> ${test_ARGS}
        LABELS ${test_LABELS})
endfunction()

# dumpi_add_cmocka_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...])
function(dumpi_add_cmocka_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
    add_executable(${name} ${test_SOURCES})
    target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA ${test_LIBRARIES})
    dumpi_add_program_test(${name} LABELS ${test_LABELS})
endfunction()

# dumpi_add_example(NAME PAGE)
# The first C program on a page in docs/, linked to the reader; shell tests find it on PATH.
function(dumpi_add_example name page)
    set(manual ${PROJECT_SOURCE_DIR}/docs/${page})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
    file(READ ${manual} text)
    string(REGEX MATCH "```c\n([^`]*)```" text "${text}")
    file(GENERATE OUTPUT ${name}.c CONTENT "${CMAKE_MATCH_1}")
    add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    target_link_libraries(${name} PRIVATE undumpi)
endfunction()

# dumpi_add_mpi_program(NAME SOURCE...)
# A C program for shell tests to launch; they find it on PATH.
function(dumpi_add_mpi_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE MPI::MPI_C)
    # GCC takes MPICH's MPI_STATUSES_IGNORE for an array with no room.
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:C,GNU>:-Wno-stringop-overflow>)
endfunction()

# A sanitizer's runtime must be loaded before a library that was built with it.
set(sanitizer_runtime "")
if(DUMPI_SANITIZE MATCHES "address|thread")
    string(SUBSTRING ${CMAKE_MATCH_0} 0 1 initial)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${initial}san.so
        OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/settings.sh.in settings.sh @ONLY)
