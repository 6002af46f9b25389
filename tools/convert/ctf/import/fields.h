/* The fields of a CTF event as those of an entry. A field's type is always checked, since the library does
 * not. */
#ifndef DUMPI_CONVERT_CTF_IMPORT_FIELDS_H
#define DUMPI_CONVERT_CTF_IMPORT_FIELDS_H

#include "convert/ctf/import/library.h"
#include "convert/restore.h"

/* False if `structure`, which may be NULL, has no such integer. */
bool ctf_number_named(const bt_field *structure, const char *name, int64_t *out);

/* Fills the arguments and details of the entry that has begun. False if one has the wrong type. */
bool ctf_read_fields(restorer *from, const bt_event *event);

#endif
