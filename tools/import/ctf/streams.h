/* Reads the streams in one directory through libbabeltrace2. */
#ifndef DUMPI_IMPORT_CTF_STREAMS_H
#define DUMPI_IMPORT_CTF_STREAMS_H

#include "import/ctf/library.h"
#include "import/target.h"

/* On any thread. Messages call the directory by the target's source. */
void ctf_read_streams(target *to, const bt_plugin *plugin, const char *directory);

#endif
