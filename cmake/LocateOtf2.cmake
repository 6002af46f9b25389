# Sets OTF2_INCLUDE_DIR and OTF2_LIBRARY. Debian renames the library and has only pkg-config; other installations
# have otf2-config.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
    pkg_check_modules(OTF2_PACKAGE QUIET otf2)
endif()
find_program(OTF2_CONFIG otf2-config)
get_filename_component(otf2_prefix "${OTF2_CONFIG}/../.." ABSOLUTE)
find_path(OTF2_INCLUDE_DIR otf2/otf2.h HINTS ${OTF2_PACKAGE_INCLUDE_DIRS} ${otf2_prefix}/include)
find_library(OTF2_LIBRARY NAMES libopen-trace-format2.so libotf2.so
    HINTS ${OTF2_PACKAGE_LIBRARY_DIRS} ${otf2_prefix}/lib ${otf2_prefix}/lib64)
mark_as_advanced(OTF2_CONFIG)
