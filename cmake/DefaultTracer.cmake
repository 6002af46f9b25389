# dumpi_link_to_default(DIRECTORY NAME...)
#
# Links each NAME in DIRECTORY, which is relative to the prefix, to the file of that name in lib/dumpi/default/: in the
# build tree and in the installation.
function(dumpi_link_to_default directory)
    get_filename_component(from ${directory} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH default ${from} ${CMAKE_INSTALL_FULL_LIBDIR}/dumpi/default)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
    foreach(name IN LISTS ARGN)
        file(CREATE_LINK ${default}/${name} ${PROJECT_BINARY_DIR}/${directory}/${name} SYMBOLIC)
        install(FILES ${PROJECT_BINARY_DIR}/${directory}/${name} DESTINATION ${directory})
    endforeach()
endfunction()

# A prefix keeps the default that it has, so that a further tracer breaks nobody's link line.
function(dumpi_install_default_link)
    file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi)
    file(CREATE_LINK ${DUMPI_DEFAULT_TRACER} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi/default SYMBOLIC)
    install(CODE "
        get_filename_component(libraries \"${CMAKE_INSTALL_LIBDIR}\" ABSOLUTE BASE_DIR \"\${CMAKE_INSTALL_PREFIX}\")
        if(NOT EXISTS \"\$ENV{DESTDIR}\${libraries}/dumpi/default\")
            file(INSTALL \"${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/dumpi/default\" DESTINATION \"\${libraries}/dumpi\")
        endif()")
endfunction()
