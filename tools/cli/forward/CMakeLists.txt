add_executable(dumpi_forwarder main.c)
set_target_properties(dumpi_forwarder PROPERTIES OUTPUT_NAME forward INSTALL_RPATH ""
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi)
target_link_libraries(dumpi_forwarder PRIVATE dumpi_tools)
target_link_options(dumpi_forwarder PRIVATE LINKER:--as-needed)
install(TARGETS dumpi_forwarder RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/dumpi)
