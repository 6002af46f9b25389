# frame/ is what all tools share. The other folders each serve one or a few commands, and a tool links only the
# objects that it uses.
file(GLOB sources CONFIGURE_DEPENDS frame/*.c print/*.c launch/*.c info/*.c hang/*.c check/*.c classic/*.c convert/*.c
    flat/*.c pack/*.c replay/*.c analysis/*.c)
set(classic_tools dumpi2ascii dumpistats ascii2dumpi dumpi2dumpi dumpi2otf2)
foreach(tool IN LISTS classic_tools)
    list(FILTER sources EXCLUDE REGEX "/classic/${tool}\\.c$")
endforeach()

option(DUMPI_WITH_LIBDW "Show call sites as functions, files and lines, if libdw is installed" ON)
find_path(LIBDW_INCLUDE_DIR elfutils/libdwfl.h)
find_library(LIBDW_LIBRARY dw)
if(DUMPI_WITH_LIBDW AND LIBDW_INCLUDE_DIR AND LIBDW_LIBRARY)
    list(FILTER sources EXCLUDE REGEX "/debuginfo_none\\.c$")
    set(libdw ${LIBDW_LIBRARY} ${CMAKE_DL_LIBS})
else()
    message(STATUS "No libdw (Debian: libdw-dev): call sites are shown as a file and an offset")
    list(FILTER sources EXCLUDE REGEX "/debuginfo\\.c$")
    set(libdw "")
endif()

option(DUMPI_WITH_SIMGRID "Build dumpi replay, if SimGrid is installed" ON)
find_path(SIMGRID_INCLUDE_DIR simgrid/engine.h)
find_library(SIMGRID_LIBRARY simgrid)
if(DUMPI_WITH_SIMGRID AND SIMGRID_INCLUDE_DIR AND SIMGRID_LIBRARY)
    file(GLOB simgrid_sources CONFIGURE_DEPENDS replay/simgrid/*.c)
    list(FILTER sources EXCLUDE REGEX "/simulation_none\\.c$")
    list(APPEND sources ${simgrid_sources})
    # It is loaded when it is needed, by the name of the release that the headers belong to.
    get_filename_component(simgrid_file ${SIMGRID_LIBRARY} REALPATH)
    get_filename_component(simgrid_directory ${simgrid_file} DIRECTORY)
    get_filename_component(simgrid_file ${simgrid_file} NAME)
    set_source_files_properties(${simgrid_sources} PROPERTIES COMPILE_OPTIONS -idirafter${SIMGRID_INCLUDE_DIR}
        COMPILE_DEFINITIONS "SIMGRID_FILE_NAME=\"${simgrid_file}\";SIMGRID_DIRECTORY=\"${simgrid_directory}\"")
else()
    message(STATUS "No SimGrid (Debian: libsimgrid-dev): dumpi replay will say that it needs it")
endif()

file(GLOB report_sources CONFIGURE_DEPENDS report/*.c)
list(APPEND sources ${report_sources})
file(GLOB report_page CONFIGURE_DEPENDS report/page/*)
add_custom_command(OUTPUT report_page.c DEPENDS report/embed.cmake ${report_page} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/report/page -DOUTPUT=report_page.c
        -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed.cmake)
add_library(dumpi_report_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/report_page.c)

include(OptionalLibrary)
include(LocateOtf2)
dumpi_optional_library(convert/otf2.c OTF2 otf2/otf2.h otf2 libopen-trace-format2-dev
    "dumpi convert will say that it needs it for OTF2")
get_source_file_property(otf2_definitions convert/otf2.c COMPILE_DEFINITIONS)
if(otf2_definitions)
    file(GLOB otf2_sources CONFIGURE_DEPENDS convert/otf2/*.c)
    list(APPEND sources ${otf2_sources})
    set_source_files_properties(${otf2_sources} PROPERTIES COMPILE_OPTIONS -idirafter${OTF2_INCLUDE_DIR}
        COMPILE_DEFINITIONS ${otf2_definitions})
endif()

include(import/Import.cmake)

add_library(dumpi_tools STATIC ${sources})
# Of common/, these tools use headers, and the writer where they write traces.
target_include_directories(dumpi_tools PUBLIC . ${PROJECT_SOURCE_DIR}/common)
find_package(Threads REQUIRED)
target_link_libraries(dumpi_tools PUBLIC undumpi Threads::Threads PRIVATE dumpi_common dumpi_report_page ${CMAKE_DL_LIBS})
if(libdw)
    target_include_directories(dumpi_tools SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})
endif()

# `dumpi run` finds the tracer from its own place.
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(tracer_file_name "")
if(TARGET dumpi)
    set(tracer_file_name $<TARGET_SONAME_FILE_NAME:dumpi>)
endif()
set_source_files_properties(launch/preload.c PROPERTIES COMPILE_DEFINITIONS
    "LIBRARIES_FROM_PROGRAMS=\"${libraries_from_programs}\";TRACER_FILE_NAME=\"${tracer_file_name}\"")

file(GLOB commands CONFIGURE_DEPENDS command/*.c)
list(FILTER commands EXCLUDE REGEX "/main\\.c$")
add_library(dumpi_commands STATIC ${commands})
target_link_libraries(dumpi_commands PUBLIC dumpi_tools ${libdw})
add_executable(dumpi_command command/main.c)
set_target_properties(dumpi_command PROPERTIES OUTPUT_NAME dumpi)
target_link_libraries(dumpi_command PRIVATE dumpi_commands)

if(MPI_C_FOUND)
    add_executable(dumpi-mpi mpi/main.c mpi/world.c)
    target_link_libraries(dumpi-mpi PRIVATE dumpi_commands MPI::MPI_C)
    install(TARGETS dumpi-mpi RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()

foreach(tool IN LISTS classic_tools)
    add_executable(${tool} classic/${tool}.c)
    target_link_libraries(${tool} PRIVATE dumpi_tools)
endforeach()
target_link_libraries(dumpi2otf2 PRIVATE ${libdw})

install(TARGETS dumpi_command ${classic_tools} EXPORT dumpi-targets RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
