dumpi_add_cmocka_test(tools_frame SOURCES frame_test.c LIBRARIES dumpi_tools)

add_executable(scripted_trace scripted_trace.c)
target_link_libraries(scripted_trace PRIVATE dumpi_common)
add_executable(count_signals count_signals.c)

foreach(name usage corpus dump symbols info check hang run)
    dumpi_add_shell_test(tools_${name} ${name}.sh)
endforeach()
