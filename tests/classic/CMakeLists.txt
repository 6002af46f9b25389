add_executable(classic_copy classic_copy.c)
target_link_libraries(classic_copy PRIVATE undumpi)

dumpi_add_cmocka_test(classic_api SOURCES api_test.c LIBRARIES undumpi)
foreach(name headers copy stand_ins peer ascii2dumpi dumpi2dumpi)
    dumpi_add_shell_test(classic_${name} ${name}.sh)
endforeach()
