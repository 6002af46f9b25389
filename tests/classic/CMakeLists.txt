add_executable(classic_copy classic_copy.c)
target_link_libraries(classic_copy PRIVATE undumpi)

dumpi_add_cmocka_test(classic_api SOURCES api_test.c LIBRARIES undumpi)
foreach(name headers copy stand_ins dumpi2dumpi)
    dumpi_add_shell_test(classic_${name} ${name}.sh)
endforeach()
dumpi_add_shell_test(classic_ascii2dumpi ascii2dumpi.sh PEERS sst)
dumpi_add_shell_test(classic_library peer.sh PEERS sst ONLY_WITH_PEERS)

if(MPI_C_FOUND)
    dumpi_add_mpi_program(classic_halo halo.c)
    dumpi_add_shell_test(classic_traced traced.sh LABELS mpi)
endif()
