# Functions that add tests. Labels choose what each kind of build runs:
#   mpi      starts MPI jobs; left out where there is no tracer, and all that a second MPI's build runs
#   threads  what the ThreadSanitizer build runs
#   fuzz     what the libFuzzer build runs
#   slow     left out of sanitizer builds in CI

set(DUMPI_SST_PREFIX "" CACHE PATH "An installed sst-dumpi, for tests and benchmarks that compare with it")

# dumpi_add_shell_test(NAME SCRIPT [ARGS ...] [LABELS ...] [TIMEOUT SECONDS])
# SCRIPT is a bash script that sources support/test.sh.
function(dumpi_add_shell_test name script)
    cmake_parse_arguments(PARSE_ARGV 2 test "" TIMEOUT "ARGS;LABELS")
    if("mpi" IN_LIST test_LABELS AND NOT TARGET dumpi)
        return()
    endif()
    if(NOT test_TIMEOUT)
        set(test_TIMEOUT 180)
    endif()
    get_filename_component(script ${script} ABSOLUTE)
    add_test(NAME ${name} COMMAND bash ${script} ${test_ARGS})
    set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT ${test_TIMEOUT}
        SKIP_RETURN_CODE 77 ENVIRONMENT "TEST_BUILD_DIR=${PROJECT_BINARY_DIR}")
    if("slow" IN_LIST test_LABELS)
        set_tests_properties(${name} PROPERTIES COST 10) # starts first, so that it does not end alone
    endif()
endfunction()

# dumpi_add_cmocka_test(NAME SOURCES ... [LIBRARIES ...] [LABELS ...])
function(dumpi_add_cmocka_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
    add_executable(${name} ${test_SOURCES})
    target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA ${test_LIBRARIES})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT 180 SKIP_RETURN_CODE 77)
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
