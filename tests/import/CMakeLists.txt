foreach(name round_trip heph ovni ovni_sample otf2)
    dumpi_add_shell_test(import_${name} ${name}.sh)
endforeach()

if(TARGET dumpi)
    dumpi_add_mpi_program(plain_traffic plain_traffic.c)
endif()
dumpi_add_shell_test(import_eztrace eztrace.sh LABELS mpi)
dumpi_add_shell_test(import_applications applications.sh LABELS mpi slow)

# The imports are compiled again, to report their coverage.
set(harness fuzz_import.c fuzz_otf2.c fuzz_ctf.c)
if(DUMPI_FUZZ AND JANSSON_LIBRARY AND OTF2_LIBRARY AND BABELTRACE_LIBRARY)
    file(GLOB_RECURSE parsers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/import/*.c)
    add_executable(fuzz_import ${harness} ${parsers} ${PROJECT_SOURCE_DIR}/tools/convert/otf2/library.c
        ${PROJECT_SOURCE_DIR}/tools/print/debuginfo_none.c)
    foreach(name JANSSON OTF2 BABELTRACE)
        target_compile_definitions(fuzz_import PRIVATE DUMPI_${name}_PATH="${${name}_LIBRARY}")
        target_compile_options(fuzz_import PRIVATE -idirafter${${name}_INCLUDE_DIR})
    endforeach()
    target_link_options(fuzz_import PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_import PRIVATE fuzz_flags dumpi_tools dumpi_common)
    add_dependencies(fuzz_import scripted_trace dumpi_command)
    dumpi_add_shell_test(fuzz_import fuzz.sh ARGS -runs=600 LABELS fuzz)
else()
    # Never built: it tells clang-tidy and editors how these files compile.
    add_library(fuzz_import_source OBJECT EXCLUDE_FROM_ALL ${harness})
    target_link_libraries(fuzz_import_source PRIVATE dumpi_tools)
endif()
