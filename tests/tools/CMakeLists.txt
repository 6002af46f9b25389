dumpi_add_cmocka_test(tools_frame SOURCES frame_test.c LIBRARIES dumpi_tools)
dumpi_add_cmocka_test(tools_spelling SOURCES names_test.c LIBRARIES dumpi_tools)

add_executable(scripted_trace scripted_trace.c)
target_link_libraries(scripted_trace PRIVATE dumpi_common)
add_executable(count_signals count_signals.c)

dumpi_add_shell_test(tools_corpus corpus.sh PEERS shared)
dumpi_add_shell_test(tools_usage usage.sh LABELS slow)
foreach(name dump paths symbols names kept_names info ids check hang outputs run)
    dumpi_add_shell_test(tools_${name} ${name}.sh)
endforeach()

if(TARGET fuzz_parsers)
    # Paths in the input are not to be opened, so this has no libdw.
    get_target_property(fuzzed dumpi_tools SOURCES)
    list(FILTER fuzzed EXCLUDE REGEX "/tools/run/|/debuginfo|/replay/simgrid/|/(export|import)/")
    add_executable(fuzz_tools fuzz_tools.c fuzz_analyses.c ${fuzzed}
        ${PROJECT_SOURCE_DIR}/tools/lib/debuginfo_none.c)
    target_include_directories(fuzz_tools PRIVATE ${PROJECT_SOURCE_DIR}/tools)
    target_link_libraries(fuzz_tools PRIVATE fuzz_parsers dumpi_report_page)
    target_link_options(fuzz_tools PRIVATE -fsanitize=fuzzer)
    dumpi_add_shell_test(fuzz_tools fuzz.sh ARGS -runs=600 LABELS fuzz)
endif()
