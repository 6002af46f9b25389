/* A format that `dumpi convert --to dumpi` reads. To add one, define it in its format's folder, and list it
 * here and in import.c. */
#ifndef DUMPI_CONVERT_IMPORTER_H
#define DUMPI_CONVERT_IMPORTER_H

#include "convert/target.h"

typedef struct importer {
    const char *name;
    bool (*recognizes)(const char *path);
    /* Reads `to->source` by target_read_parts(), perhaps twice in one process. NULL in a build that lacks a
     * library. */
    void (*read)(target *to);
    const char *library; /* that library, as in "OTF2 (Debian: libopen-trace-format2-dev)" */
} importer;

extern const importer heph_importer, ctf_importer, ovni_importer, otf2_importer;

#endif
