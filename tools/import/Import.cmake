# Adds the imports to `sources`. Each library is loaded only when a trace needs it.
file(GLOB import_sources CONFIGURE_DEPENDS import/*.c)
list(APPEND sources ${import_sources})

# The files in import/FORMAT/ are built only where import/FORMAT.c has found its library.
macro(dumpi_import_needs format name header library package)
    dumpi_optional_library(import/${format}.c ${name} ${header} ${library} ${package}
        "dumpi convert will say that it needs it to import ${format}")
    get_source_file_property(import_definitions import/${format}.c COMPILE_DEFINITIONS)
    if(import_definitions)
        file(GLOB import_sources CONFIGURE_DEPENDS import/${format}/*.c)
        list(APPEND sources ${import_sources})
        set_source_files_properties(${import_sources} PROPERTIES COMPILE_OPTIONS -idirafter${${name}_INCLUDE_DIR}
            COMPILE_DEFINITIONS ${import_definitions})
    endif()
endmacro()

dumpi_import_needs(ctf BABELTRACE babeltrace2/babeltrace.h babeltrace2 libbabeltrace2-dev)
dumpi_import_needs(ovni JANSSON jansson.h jansson libjansson-dev)
dumpi_import_needs(otf2 OTF2 otf2/otf2.h otf2 libopen-trace-format2-dev)
