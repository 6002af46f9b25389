option(DUMPI_FUZZ "Build the libFuzzer targets; needs Clang" OFF)
if(NOT DUMPI_FUZZ)
    # Never built: it tells clang-tidy and editors how these files compile.
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(fuzz_sources PRIVATE unit_support dumpi_tools)
    target_include_directories(fuzz_sources PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)
    return()
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "DUMPI_FUZZ needs Clang: add -DCMAKE_C_COMPILER=clang")
endif()

# Only what is fuzzed has sanitizers, so that the tools which make the seeds are quick to build.
add_library(fuzz_flags INTERFACE)
target_compile_definitions(fuzz_flags INTERFACE DUMPI_SANITIZED)
target_compile_options(fuzz_flags INTERFACE -Og -g1 -fsanitize=fuzzer-no-link,address,undefined
    -fno-sanitize-recover=all -fno-omit-frame-pointer)
target_link_options(fuzz_flags INTERFACE -fsanitize=address,undefined)

# A copy of the parsers that reports its coverage and accepts any checksum. The real libraries stay as they are.
get_target_property(reader_sources undumpi_objects SOURCES)
get_target_property(common_sources dumpi_common SOURCES)
list(FILTER common_sources EXCLUDE REGEX "/checksum[^/]*$|/compressor.c$|/generated/")
add_library(fuzz_parsers STATIC harness.c ${reader_sources} ${common_sources})
target_include_directories(fuzz_parsers PUBLIC ${PROJECT_SOURCE_DIR}/reader/include PRIVATE ${PROJECT_SOURCE_DIR}/reader)
target_compile_definitions(fuzz_parsers PUBLIC FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
target_link_libraries(fuzz_parsers PUBLIC fuzz_flags dumpi_common)

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE unit_support)
file(GLOB real_traces ${PROJECT_SOURCE_DIR}/tests/compat/*/*/*-0000.bin)
add_custom_command(TARGET fuzz_seeds POST_BUILD COMMAND fuzz_seeds ${CMAKE_CURRENT_BINARY_DIR} ${real_traces} VERBATIM)

# add_fuzzer(NAME RUNS [SOURCE...]): builds fuzz_NAME.c, whose inputs gather in NAME/ of this build directory.
function(add_fuzzer name runs)
    add_executable(fuzz_${name} fuzz_${name}.c ${ARGN})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_parsers)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_${name} fuzz_seeds)
    dumpi_add_program_test(fuzz_${name} LABELS fuzz
        ARGS -seed=1 -runs=${runs} -malloc_limit_mb=256 -timeout=10 -verbosity=0 ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()

add_fuzzer(trace 4000)
add_fuzzer(packed 3000)
add_fuzzer(live 1500)
add_fuzzer(meta 10000)

set(names_sources escape kept_names memory message names_encode names_file output path progress short_name)
list(TRANSFORM names_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/tools/lib/\\0.c")
add_fuzzer(names 10000 ${names_sources})
target_include_directories(fuzz_names PRIVATE ${PROJECT_SOURCE_DIR}/tools)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/names/function
    "decltype (a) (*(anonymous namespace)::b<(c>1)>[abi:d](int) const::{lambda(e)#1}::operator<< <f>(g))(h)")

# These two get their first inputs from a script.
file(GLOB text_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/classic/text/parse_*.c)
foreach(name classic/copy/draft classic/text/to_trace classic/text/scanner lib/escape lib/memory lib/message lib/output
    lib/path lib/progress lib/words)
    list(APPEND text_sources ${PROJECT_SOURCE_DIR}/tools/${name}.c)
endforeach()
add_executable(fuzz_text fuzz_text.c ${text_sources})
target_include_directories(fuzz_text PRIVATE ${PROJECT_SOURCE_DIR}/tools)
add_executable(fuzz_classic fuzz_classic.c)
foreach(name text classic)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_parsers)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz_${name} scripted_trace dumpi2ascii)
    dumpi_add_shell_test(fuzz_${name} ../classic/fuzz.sh ARGS ${name} -runs=5000 LABELS fuzz)
endforeach()

# The tracer's settings need no MPI.
file(GLOB settings_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/wrappers/config/*.c)
add_fuzzer(settings 1000 ${settings_sources} ../../wrappers/support/notice.c ../../wrappers/support/text_file.c)
target_include_directories(fuzz_settings PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)
# Each wrong key is compared with every call's name, which is too slow to follow.
set_source_files_properties(../../wrappers/config/spelling.c PROPERTIES
    COMPILE_OPTIONS "-O2;-fno-sanitize=fuzzer-no-link")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings/keys "PAPI=A,B\r\nfileroot = 'a b' # c\nMPI_Test success\n"
    "membuf_size 1.5 MiB\nmesh_size 4x2\nflight_recorder 3\ntracing exit\ntimestmap wall\n")
string(ASCII 255 254 102 216 mark)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings/wide "${mark}keys")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_fuzzer(cfi 50000 ../../wrappers/support/cfi.c)
    target_include_directories(fuzz_cfi PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)
    # A usual CIE, and a function that pushes rbp and then counts from it. A string cannot hold their zeros.
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cfi)
    execute_process(OUTPUT_FILE ${CMAKE_CURRENT_BINARY_DIR}/cfi/frame
        COMMAND printf [[\16\1zR\0\1\170\20\1\33\14\7\10\220\1________\0\101\16\20\206\2\103\15\6]])
endif()

add_fuzzer(secret 50000 ../../wrappers/support/secret.c)
target_include_directories(fuzz_secret PRIVATE ${PROJECT_SOURCE_DIR}/wrappers)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/secret/words "a --token 'b c' dbPass=d {\"secret\": \"e\\\"\"} s3://f:g@h/i")

set(launch_sources run/binary run/forward run/launcher run/open_mpi run/preload run/slurm lib/escape
    lib/memory lib/message lib/output lib/path lib/progress lib/words)
list(TRANSFORM launch_sources REPLACE ".+" "${PROJECT_SOURCE_DIR}/tools/\\0.c")
add_fuzzer(launcher 3000 ${launch_sources})
target_include_directories(fuzz_launcher PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(fuzz_launcher PRIVATE LIBRARIES_FROM_PROGRAMS="." TRACER_FILE_NAME="")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/launcher/script "-n 2 @\n#!/bin/sh\n#SBATCH -W --export=\"A,LD_PRELOAD=b\" # c\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/launcher/programs "--app @\n# a\n-x LD_PRELOAD=b c\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/launcher/options
    "--export ALL,A -genvnone -genv LD_PRELOAD b --env=-* env LD_PRELOAD=c : --export=NONE d\n")

add_fuzzer(tolerances 20000 ../../tools/analysis/compare/tolerances.c)
target_include_directories(fuzz_tolerances PRIVATE ${PROJECT_SOURCE_DIR}/tools)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/tolerances/all "calls,bytes:0.5%,time:10%")
