# One library holds all but the programs' `main`, and a program links only the objects that it uses.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/tools/(cli|example)/([^/]*/)?[^/]*$")
set(classic_tools dumpi2ascii dumpistats ascii2dumpi dumpi2dumpi dumpi2otf2)
foreach(tool IN LISTS classic_tools)
    list(FILTER sources EXCLUDE REGEX "/classic/${tool}\\.c$")
endforeach()

include(OptionalLibrary)
include(LocateOtf2)

# PART.c is always built, and says what is missing. The files in PART/ are built only where the library is found, and
# load it when it is needed.
function(dumpi_optional_part part name header library package consequence)
    file(GLOB files CONFIGURE_DEPENDS ${part}/*.c)
    dumpi_optional_library("${part}.c;${files}" ${name} ${header} ${library} ${package} "${consequence}")
    if(NOT DUMPI_HAS_${name})
        list(REMOVE_ITEM sources ${files})
        set(sources ${sources} PARENT_SCOPE)
    endif()
endfunction()

dumpi_optional_part(simulate/replay/simgrid SIMGRID simgrid/engine.h simgrid libsimgrid-dev "dumpi replay will say that it needs it")
dumpi_optional_part(convert/otf2/export OTF2 otf2/otf2.h otf2 libopen-trace-format2-dev "dumpi convert cannot write OTF2")
dumpi_optional_part(convert/otf2/import OTF2 otf2/otf2.h otf2 libopen-trace-format2-dev "dumpi convert cannot read OTF2")
dumpi_optional_part(convert/ctf/import BABELTRACE babeltrace2/babeltrace.h babeltrace2 libbabeltrace2-dev
    "dumpi convert cannot read CTF")
dumpi_optional_part(convert/ovni/import JANSSON jansson.h jansson libjansson-dev "dumpi convert cannot read ovni")

# This one is linked, and only into the programs that show call sites.
file(GLOB debuginfo CONFIGURE_DEPENDS lib/debuginfo.c lib/debuginfo/*.c)
dumpi_optional_library("${debuginfo}" LIBDW elfutils/libdwfl.h dw libdw-dev "call sites are shown as a file and an offset")
if(DUMPI_HAS_LIBDW)
    list(FILTER sources EXCLUDE REGEX "/debuginfo_none\\.c$")
    set(libdw ${LIBDW_LIBRARY})
else()
    list(REMOVE_ITEM sources ${debuginfo})
    set(libdw "")
endif()

# A comparison's page uses some of the report's styles and scripts.
file(GLOB page_files CONFIGURE_DEPENDS analysis/report/page/* analysis/compare/page/*)
foreach(page report compare)
    add_custom_command(OUTPUT ${page}_page.c DEPENDS analysis/report/embed.cmake ${page_files} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/analysis/${page}/page -DNAME=${page}
            -DOUTPUT=${page}_page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/analysis/report/embed.cmake)
endforeach()
add_library(dumpi_report_page STATIC
    ${CMAKE_CURRENT_BINARY_DIR}/report_page.c ${CMAKE_CURRENT_BINARY_DIR}/compare_page.c)

add_library(dumpi_tools STATIC ${sources})
# Of common/, these tools use headers, and the writer where they write traces.
target_include_directories(dumpi_tools PUBLIC . ${PROJECT_SOURCE_DIR}/common)
find_package(Threads REQUIRED)
target_link_libraries(dumpi_tools PUBLIC undumpi Threads::Threads PRIVATE dumpi_common dumpi_report_page ${CMAKE_DL_LIBS})

# `dumpi run` finds the tracer from its own place.
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(tracer_file_name "")
if(TARGET dumpi)
    set(tracer_file_name $<TARGET_SONAME_FILE_NAME:dumpi>)
endif()
set_source_files_properties(run/preload.c PROPERTIES COMPILE_DEFINITIONS
    "LIBRARIES_FROM_PROGRAMS=\"${libraries_from_programs}\";TRACER_FILE_NAME=\"${tracer_file_name}\"")

add_library(dumpi_commands STATIC cli/program.c)
target_link_libraries(dumpi_commands PUBLIC dumpi_tools ${libdw})
add_executable(dumpi_command cli/dumpi.c)
set_target_properties(dumpi_command PROPERTIES OUTPUT_NAME dumpi)
target_link_libraries(dumpi_command PRIVATE dumpi_commands)

if(DUMPI_TRACERS)
    add_subdirectory(cli/mpi)
    add_subdirectory(cli/forward)
endif()

foreach(tool IN LISTS classic_tools)
    add_executable(${tool} classic/${tool}.c)
    target_link_libraries(${tool} PRIVATE dumpi_tools)
endforeach()
target_link_libraries(dumpi2otf2 PRIVATE ${libdw})

install(TARGETS dumpi_command ${classic_tools} EXPORT dumpi-targets RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
