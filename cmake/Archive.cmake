# dumpi_add_archive(TARGET OUTPUT_NAME name [TRACER name] OBJECTS object-library... EXPORTS pattern...)
#
# Builds and installs lib<name>.a with one member: the given object libraries and what they need of dumpi_common.
# A tracer's goes into that tracer's directory.
# Only symbols that match an EXPORTS wildcard stay global, so that nothing else can clash with the user's program.
function(dumpi_add_archive target)
    cmake_parse_arguments(ARG "" "OUTPUT_NAME;TRACER" "OBJECTS;EXPORTS" ${ARGN})
    set(member ${CMAKE_CURRENT_BINARY_DIR}/${target}.o)
    list(TRANSFORM ARG_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
    list(TRANSFORM ARG_EXPORTS PREPEND --keep-global-symbol= OUTPUT_VARIABLE exports)
    add_custom_command(OUTPUT ${member}
        COMMAND ${CMAKE_LINKER} -r -o ${member} ${objects} $<TARGET_FILE:dumpi_common>
        COMMAND ${CMAKE_OBJCOPY} --wildcard ${exports} --keep-global-symbol=__x86.* --keep-global-symbol=DW.ref.*
            ${member}
        DEPENDS ${ARG_OBJECTS} ${objects} dumpi_common
        COMMENT "Combining the objects of lib${ARG_OUTPUT_NAME}.a" COMMAND_EXPAND_LISTS VERBATIM)
    set(directory ${CMAKE_INSTALL_LIBDIR})
    set(component Unspecified)
    if(ARG_TRACER)
        string(APPEND directory /dumpi/${ARG_TRACER})
        set(component tracers)
    endif()
    add_library(${target} STATIC ${member})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${ARG_OUTPUT_NAME} LINKER_LANGUAGE C
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${directory})
    install(TARGETS ${target} ARCHIVE DESTINATION ${directory} COMPONENT ${component})
endfunction()
