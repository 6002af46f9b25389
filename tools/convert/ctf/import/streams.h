/* Reads the streams in one directory through libbabeltrace2. */
#ifndef DUMPI_CONVERT_CTF_IMPORT_STREAMS_H
#define DUMPI_CONVERT_CTF_IMPORT_STREAMS_H

#include "convert/ctf/import/library.h"
#include "convert/target.h"

/* On any thread. Messages call the directory by the target's source. */
void ctf_read_streams(target *to, const bt_plugin *plugin, const char *directory);

#endif
