#ifndef DUMPI_CONVERT_OTF2_H
#define DUMPI_CONVERT_OTF2_H

#include "convert/converter.h"

#define OTF2_ARCHIVE_NAME "traces"

/* Exports the first `share`, from 0 to 1, of each rank's file. Says why if it returns false. */
bool otf2_export(conversion *job, double share);

#endif
