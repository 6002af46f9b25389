include(Archive)
include(OptionalLibrary)

find_path(XXHASH_INCLUDE_DIR xxhash.h DOC "The directory of xxhash.h (Debian: libxxhash-dev)")
if(NOT XXHASH_INCLUDE_DIR)
    message(FATAL_ERROR "xxhash.h was not found. Install libxxhash-dev, or set XXHASH_INCLUDE_DIR.")
endif()
dumpi_check_floor(needed XXHASH xxhash.h ${XXHASH_INCLUDE_DIR})
if(needed)
    message(FATAL_ERROR "The xxhash.h in ${XXHASH_INCLUDE_DIR} is older than ${needed}. Set XXHASH_INCLUDE_DIR to a "
        "newer one; the header alone is enough.")
endif()

file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.c)
add_executable(dumpi_generate ${generator_sources})
set_target_properties(dumpi_generate PROPERTIES OUTPUT_NAME dumpi-generate
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The kinds come first: the calls refer to them.
file(GLOB schema CONFIGURE_DEPENDS schema/*.schema)
list(FILTER schema EXCLUDE REGEX "/kinds.schema$")
set(DUMPI_SCHEMA ${CMAKE_CURRENT_SOURCE_DIR}/schema/kinds.schema ${schema} CACHE INTERNAL "")
# The generator frees nothing, which a sanitizer build would report.
set(DUMPI_GENERATE ${CMAKE_COMMAND} -E env ASAN_OPTIONS=detect_leaks=0 $<TARGET_FILE:dumpi_generate>
    CACHE INTERNAL "")

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/dumpi)
add_custom_command(OUTPUT ${generated}/tables.c ${generated}/layouts.h ${generated}/dumpi/labels.h
        ${generated}/placeholders.inc
    COMMAND ${DUMPI_GENERATE} tables ${generated} ${DUMPI_SCHEMA}
    DEPENDS dumpi_generate ${DUMPI_SCHEMA}
    COMMENT "Generating the tables of MPI calls" VERBATIM)

# sst-dumpi's API. Its headers are listed as sources so that they exist before anything that uses dumpi_common.
file(MAKE_DIRECTORY ${generated}/dumpi/common ${generated}/dumpi/libundumpi)
set(classic_headers classic_calls.h dumpi/common/argtypes.h dumpi/common/constants.h dumpi/common/dumpiio.h
    dumpi/common/funclabels.h dumpi/libundumpi/bindings.h dumpi/libundumpi/callbacks.h)
list(TRANSFORM classic_headers PREPEND ${generated}/)
add_custom_command(OUTPUT ${classic_headers}
    COMMAND ${DUMPI_GENERATE} classic ${generated} ${DUMPI_SCHEMA}
    DEPENDS dumpi_generate ${DUMPI_SCHEMA}
    COMMENT "Generating sst-dumpi's API" VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS base/*.c codec/*.c container/*.c pack/*.c rules/*.c)
add_library(dumpi_common STATIC ${sources} ${generated}/tables.c ${classic_headers})
target_include_directories(dumpi_common PUBLIC . include ${generated})
target_include_directories(dumpi_common SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(dumpi_common PRIVATE ${CMAKE_DL_LIBS})
dumpi_optional_library(pack/compressor.c ZSTD zstd.h zstd libzstd-dev "traces cannot be packed, nor packed ones read")

# At -Og, GCC refuses the inlining that xxhash.h demands.
target_compile_definitions(dumpi_common PRIVATE $<$<CONFIG:Debug>:XXH_NO_INLINE_HINTS=1>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(base/checksum_avx2.c PROPERTIES COMPILE_OPTIONS -mavx2)
    set_source_files_properties(base/checksum_avx512.c PROPERTIES COMPILE_OPTIONS -mavx512f)
endif()

install(DIRECTORY include/dumpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${generated}/dumpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
