/* The generator's outputs. */
#ifndef DUMPI_GENERATOR_EMIT_H
#define DUMPI_GENERATOR_EMIT_H

#include "model.h"

/* What one MPI library has. */
typedef struct mpi_names {
    const char *header;  /* mpi.h, preprocessed with its macro definitions kept */
    const char *exports; /* the library's symbols; may be empty */
} mpi_names;

/* These need no MPI. */
void emit_placeholders(const schema *all, const char *directory);
void emit_tables(const schema *all, const char *directory);
void emit_layouts(const schema *all, const char *directory);

void emit_natives(const schema *all, const mpi_names *mpi, const char *directory);
void emit_wrappers(const schema *all, const mpi_names *mpi, const char *directory);
void emit_entries(const schema *all, const mpi_names *mpi, const char *directory);
void emit_fortran(const schema *all, const mpi_names *mpi, const char *directory);
void emit_fortran_placeholders(const call *described);
void emit_fortran_wrap_flags(const schema *all, const mpi_names *mpi);

/* prototype.c: a call as C sees it. */
bool mpi_declares(const mpi_names *mpi, const char *name);
bool mpi_has_call(const mpi_names *mpi, const call *described);
/* Whether the generator writes its wrapper. */
bool call_is_wrapped(const mpi_names *mpi, const call *described);
/* A bit for each recorded value that is no scalar. */
unsigned call_sequences(const call *described);
bool call_is_quick(const call *described);
const char *call_return_type(const call *described);
const char *param_element_type(const call *described, const param *argument);
bool param_is_pointer(const param *argument);
/* "int count, MPI_Comm comm" and "count, comm". `tail` follows if not NULL. */
const char *call_parameters(const call *described, const char *tail);
const char *call_arguments(const call *described, const char *tail);
/* "a, b" from "a" and "b", either of which may be empty. */
const char *joined(const char *list, const char *item);

/* capture.c: the statements of a wrapper that fill one slot. */
void emit_capture(const mpi_names *mpi, const call *described, int index);
/* An expression from the schema as C: @name is the recorded value of a parameter. */
const char *expression_in_c(const call *described, const line *where, const char *expression);

#endif
