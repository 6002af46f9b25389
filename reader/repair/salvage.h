/* Copies the whole records of a cut file into a finished one of the same name. */
#ifndef DUMPI_REPAIR_SALVAGE_H
#define DUMPI_REPAIR_SALVAGE_H

#include <dumpi/reader.h>

/* `cut` is open in DUMPI_VIEW_LOCAL, and of no further use afterwards. The original stays, under another
 * name. */
dumpi_result salvage_trace(dumpi_trace *cut, dumpi_error *err);

#endif
