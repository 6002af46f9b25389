#ifndef DUMPI_CONVERT_OTF2_EXPORT_H
#define DUMPI_CONVERT_OTF2_EXPORT_H

#include "convert/converter.h"

#define OTF2_ARCHIVE_NAME "traces"

/* Properties of a rank's location group, which say what the archive does not hold. */
#define OTF2_PROPERTY_LACKS "DUMPI::LACKS"   /* words, as in the property `import.lacks` */
#define OTF2_PROPERTY_ENDING "DUMPI::ENDING" /* as the property `ending` */
#define OTF2_PROPERTY_UNRECORDED                                                                             \
    "DUMPI::UNRECORDED::" /* before a function's name: so many calls are left out */
/* Attributes of a Leave: of a call that never returned, and the count and the longest call of a fold's part.
 */
#define OTF2_ATTRIBUTE_UNFINISHED "DUMPI::UNFINISHED"
#define OTF2_ATTRIBUTE_FOLDED "DUMPI::FOLDED"
#define OTF2_ATTRIBUTE_LONGEST "DUMPI::LONGEST"

/* Exports the first `share`, from 0 to 1, of each rank's file. It fails as a converter's `write` does. */
bool otf2_export(conversion *job, double share);

#endif
