/* The event classes of a CTF export, and the metadata that declares them. An entry's class is its signature
 * together with the fields that it has, so an absent argument is no field at all. */
#ifndef DUMPI_CONVERT_CTF_METADATA_H
#define DUMPI_CONVERT_CTF_METADATA_H

#include "convert/entries.h"
#include "lib/table.h"

#include <pthread.h>

typedef struct ctf_class {
    const dumpi_signature *signature;
    uint32_t present, details_present;
    int64_t counter_values; /* a fixed number, since babeltrace2 2.0 aborts on a sequence in a context */
    uint32_t flag_args;     /* those that are sets of bits */
    uint32_t id;
} ctf_class;

#define CTF_NO_ID UINT32_MAX

/* Those of one rank, or of all. */
typedef struct ctf_classes {
    ARRAY_OF(ctf_class) list;           /* in the order of first use */
    table positions;                    /* in the list, plus 1 */
    uint32_t recent[ENTRY_LABEL_LIMIT]; /* the same, for the last entry with each label */
    table flag_sets;                    /* that occur: CTF 1.8 can only name each whole */
} ctf_classes;

typedef struct ctf_metadata {
    uint8_t uuid[16];
    int64_t epoch_ns;
    uint32_t size;
    bool has_classic_values;
    ctf_classes classes;
    pthread_mutex_t lock;
} ctf_metadata;

void ctf_classes_begin(ctf_classes *own);
/* Adds the class if it is new, with the id CTF_NO_ID. It stays in place until the next is added. */
ctf_class *ctf_classes_find(ctf_classes *own, const export_entry *item);
/* Reading begins them, in the same order. */
void ctf_classes_serialise(serialiser *data, ctf_classes *own);
void ctf_classes_free(ctf_classes *own);

void ctf_metadata_begin(ctf_metadata *about, const conversion *job);
/* On any thread: the id of a rank's class. Ids count from 0 in the order in which they are first asked for.
 */
uint32_t ctf_metadata_id(ctf_metadata *about, const ctf_class *one);
/* Takes in all that a rank has used. */
void ctf_metadata_add(ctf_metadata *about, const ctf_classes *own);
void ctf_metadata_print(const ctf_metadata *about, output *out);

#endif
