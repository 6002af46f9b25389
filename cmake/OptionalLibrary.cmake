include(Floors)

# Sets `result` to the path under which the dynamic linker knows `library`.
function(dumpi_path_by_soname result library)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers ERROR_QUIET)
    if(headers MATCHES "SONAME +([^\n]+)")
        get_filename_component(directory ${library} DIRECTORY)
        # Debian keeps some links for the linker in a directory of their own.
        if(NOT EXISTS ${directory}/${CMAKE_MATCH_1})
            get_filename_component(library ${library} REALPATH)
            get_filename_component(directory ${library} DIRECTORY)
        endif()
        set(library ${directory}/${CMAKE_MATCH_1})
    endif()
    set(${result} ${library} PARENT_SCOPE)
endfunction()

# dumpi_optional_library(SOURCES NAME HEADER LIBRARY PACKAGE CONSEQUENCE)
#
# Sets DUMPI_HAS_<NAME>. Where the library is found and not too old, the list SOURCES is compiled with its header and
# with DUMPI_<NAME>_PATH, which ends in its soname and is for dlopen(). Otherwise CONSEQUENCE is printed.
function(dumpi_optional_library sources name header library package consequence)
    option(DUMPI_WITH_${name} "Use ${library}, if it is installed" ON)
    find_path(${name}_INCLUDE_DIR ${header})
    find_library(${name}_LIBRARY ${CMAKE_SHARED_LIBRARY_PREFIX}${library}${CMAKE_SHARED_LIBRARY_SUFFIX})
    set(DUMPI_HAS_${name} OFF PARENT_SCOPE)
    if(NOT DUMPI_WITH_${name} OR NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
        message(STATUS "No ${library} (Debian: ${package}): ${consequence}")
        return()
    endif()
    dumpi_check_floor(needed ${name} ${header} ${${name}_INCLUDE_DIR})
    if(needed)
        message(STATUS "The ${library} in ${${name}_INCLUDE_DIR} is older than ${needed}, or incomplete: ${consequence}")
        return()
    endif()
    set(DUMPI_HAS_${name} ON PARENT_SCOPE)
    set_property(GLOBAL APPEND PROPERTY DUMPI_OPTIONAL_LIBRARIES ${${name}_LIBRARY})
    dumpi_path_by_soname(path ${${name}_LIBRARY})
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_DEFINITIONS DUMPI_${name}_PATH="${path}")
    # After all others, since that directory may also hold another MPI's header.
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -idirafter${${name}_INCLUDE_DIR})
endfunction()
