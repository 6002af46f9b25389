/* The version of sst-dumpi whose files and API this library has. */
#ifndef DUMPI_DUMPICONFIG_H
#define DUMPI_DUMPICONFIG_H

#include <dumpi/result.h>

#define DUMPI_VERSION 13
#define DUMPI_SUBVERSION 0
#define DUMPI_SUBSUBVERSION 0

#ifdef __cplusplus
extern "C" {
#endif

DUMPI_API extern const char dumpi_version, dumpi_subversion, dumpi_subsubversion;

#ifdef __cplusplus
}
#endif
#endif
