/* The generator's outputs for sst-dumpi's API, and the names that it gives to calls. */
#ifndef DUMPI_GENERATOR_CLASSIC_H
#define DUMPI_GENERATOR_CLASSIC_H

#include "model.h"

enum { ALL_FUNCTIONS_LABEL = 290 };

/* classic_names.c: what MPI_Send is called in that API. */
typedef struct classic_names {
    const char *structure;     /* dumpi_send */
    const char *callback_type; /* dumpi_send_call */
    const char *callback;      /* on_send */
    const char *reader, *writer, *grabber;
} classic_names;

classic_names classic_names_of(const call *described);
/* The struct member that holds a parameter, and its C type. */
const char *classic_member_name(const param *described);
const char *classic_member_type(const param *described);
/* The typedef for values of a kind, without "dumpi_". */
const char *classic_kind_name(const kind *type);

/* Visits the calls that have a classic record, by rising label. */
void classic_each_call(const schema *all, void (*visit)(const call *described));

/* classic_headers.c */
void classic_header_open(const char *directory, const char *folder, const char *name, const char *includes);
void classic_header_close(void);
void emit_classic_headers(const schema *all, const char *directory);

void emit_classic_constants(const schema *all, const char *directory);
void emit_classic_bindings(const schema *all, const char *directory);

#endif
