/* sst-dumpi's callback API; docs/classic-api.md explains it. New programs are better served by
 * <dumpi/reader.h>. */
#ifndef DUMPI_LIBUNDUMPI_LIBUNDUMPI_H
#define DUMPI_LIBUNDUMPI_LIBUNDUMPI_H

#include <dumpi/common/io.h>
#include <dumpi/libundumpi/callbacks.h>

#ifdef __cplusplus
extern "C" {
#endif

struct libundumpi_cbpair;

/** Opens one rank's .bin file. NULL, with a message on stderr, if it is missing, foreign, cut or damaged. */
DUMPI_API dumpi_profile *undumpi_open(const char *fname);

/** Releases everything but the struct itself, which the caller may free(). Accepts NULL. */
DUMPI_API void undumpi_close(dumpi_profile *profile);

/** Passes every record, from the first, to its callback. Returns 1, or 0 with a message on stderr if it had
 *  to stop at damage. Progress goes to stdout, labelled with `metaname`. */
DUMPI_API int undumpi_read_stream_full(const char *metaname, dumpi_profile *profile,
                                       const libundumpi_callbacks *callbacks, void *userarg,
                                       bool print_progress);

/** The same with an empty label. */
DUMPI_API int undumpi_read_stream(dumpi_profile *profile, const libundumpi_callbacks *callbacks,
                                  void *userarg, bool print_progress);

/** Passes one record to its entry of `callarr`, which libundumpi_populate_callbacks() fills. Returns 1 to go
 *  on, and 0 at the end or, with a message on stderr, at damage. MPI_Finalize sets `*mpi_finalized` to 1. */
DUMPI_API int undumpi_read_single_call(dumpi_profile *profile, struct libundumpi_cbpair *callarr,
                                       void *userarg, int *mpi_finalized);

/** The caller releases these with dumpi_free_header() and its relatives. NULL without memory. */
DUMPI_API dumpi_header *undumpi_read_header(dumpi_profile *profile);
DUMPI_API dumpi_footer *undumpi_read_footer(dumpi_profile *profile);
DUMPI_API dumpi_keyval_record *undumpi_read_keyval_record(dumpi_profile *profile);

/** The caller frees its `size`. */
DUMPI_API dumpi_sizeof undumpi_read_datatype_sizes(dumpi_profile *profile);

#ifdef __cplusplus
}
#endif
#endif
