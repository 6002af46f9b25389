# Man pages and bash completion, made from what the built programs say of themselves.
set(programs "")
set(program_files "")
get_directory_property(targets DIRECTORY ${PROJECT_SOURCE_DIR}/tools BUILDSYSTEM_TARGETS)
if(DUMPI_TRACERS)
    list(APPEND targets ${DUMPI_DEFAULT_TRACER}_dumpi_mpi)
endif()
foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
        list(APPEND programs ${target})
        list(APPEND program_files $<TARGET_FILE:${target}>)
    endif()
endforeach()

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${share}/man/man1/dumpi.1
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/generate ${share} ${program_files}
    DEPENDS ${programs} generate help.awk man.awk options.awk completion.sh overview.roff
    COMMENT "Generating the man pages and the bash completion" VERBATIM)
add_custom_target(manual ALL DEPENDS ${share}/man/man1/dumpi.1)

install(DIRECTORY ${share}/man/man1 DESTINATION ${CMAKE_INSTALL_MANDIR})
install(DIRECTORY ${share}/bash-completion DESTINATION ${CMAKE_INSTALL_DATADIR})
