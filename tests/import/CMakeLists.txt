foreach(name round_trip heph ovni ovni_sample otf2)
    dumpi_add_shell_test(import_${name} ${name}.sh)
endforeach()

if(TARGET dumpi)
    dumpi_add_mpi_program(plain_traffic plain_traffic.c)
endif()
dumpi_add_shell_test(import_eztrace eztrace.sh LABELS mpi)
dumpi_add_shell_test(import_applications applications.sh LABELS mpi slow)

# The parsers are compiled again, to report their coverage. Those of OTF2 and CTF are their libraries'.
if(DUMPI_FUZZ AND DUMPI_WITH_JANSSON AND JANSSON_LIBRARY)
    set(import ${PROJECT_SOURCE_DIR}/tools/import)
    file(GLOB parsers CONFIGURE_DEPENDS ${import}/heph*.c ${import}/ovni.c ${import}/ovni/*.c)
    add_executable(fuzz_import fuzz_import.c ${parsers} ${import}/restore.c ${import}/target.c
        ${PROJECT_SOURCE_DIR}/tools/print/debuginfo_none.c)
    target_compile_definitions(fuzz_import PRIVATE DUMPI_JANSSON_PATH="${JANSSON_LIBRARY}")
    target_compile_options(fuzz_import PRIVATE -fsanitize=fuzzer-no-link)
    target_link_options(fuzz_import PRIVATE -fsanitize=fuzzer)
    target_link_libraries(fuzz_import PRIVATE dumpi_tools dumpi_common)
    add_dependencies(fuzz_import scripted_trace dumpi_command)
    dumpi_add_shell_test(fuzz_import fuzz.sh ARGS -runs=1000 LABELS fuzz)
else()
    # Never built: it tells clang-tidy and editors how the file compiles.
    add_library(fuzz_import_source OBJECT EXCLUDE_FROM_ALL fuzz_import.c)
    target_link_libraries(fuzz_import_source PRIVATE dumpi_tools)
endif()
