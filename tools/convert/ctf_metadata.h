/* The event classes of a CTF export, and the metadata that declares them. An entry's class is its signature
 * together with the fields that it has, so an absent argument is no field at all. */
#ifndef DUMPI_CONVERT_CTF_METADATA_H
#define DUMPI_CONVERT_CTF_METADATA_H

#include "convert/entries.h"
#include "frame/table.h"

typedef struct ctf_class {
    const dumpi_signature *signature;
    uint32_t present, details_present;
    int64_t counter_values; /* a fixed number, since babeltrace2 2.0 aborts on a sequence in a context */
    uint32_t flag_args;     /* those that are sets of bits */
} ctf_class;

typedef struct ctf_metadata {
    uint8_t uuid[16];
    int64_t epoch_ns;
    uint32_t size;
    bool has_classic_values;
    ARRAY_OF(ctf_class) classes;
    table ids;                          /* of the classes, plus 1 */
    uint32_t recent[ENTRY_LABEL_LIMIT]; /* the same, for the last entry with each label */
    table flag_sets;                    /* that occur: CTF 1.8 can only name each whole */
} ctf_metadata;

void ctf_metadata_begin(ctf_metadata *about, const conversion *job);
uint32_t ctf_metadata_class(ctf_metadata *about, const export_entry *item);
void ctf_metadata_print(const ctf_metadata *about, output *out);
void ctf_metadata_free(ctf_metadata *about);

#endif
