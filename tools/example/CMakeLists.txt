install(FILES halo.c DESTINATION ${CMAKE_INSTALL_DATADIR}/dumpi/example)

if(MPI_C_FOUND)
    add_executable(halo halo.c)
    target_link_libraries(halo PRIVATE MPI::MPI_C)
    set_target_properties(halo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/example)
endif()
