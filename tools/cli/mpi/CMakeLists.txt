# dumpi-mpi is an MPI program, so there is one beside each tracer.
include(DefaultTracer)

foreach(name IN LISTS DUMPI_TRACERS)
    add_executable(${name}_dumpi_mpi main.c world.c)
    set_target_properties(${name}_dumpi_mpi PROPERTIES OUTPUT_NAME dumpi-mpi INSTALL_RPATH "$ORIGIN/../.."
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi/${name})
    target_link_libraries(${name}_dumpi_mpi PRIVATE dumpi_commands dumpi_mpi_${name}_library)
    install(TARGETS ${name}_dumpi_mpi RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/dumpi/${name})
endforeach()
dumpi_link_to_default(${CMAKE_INSTALL_BINDIR} dumpi-mpi)
