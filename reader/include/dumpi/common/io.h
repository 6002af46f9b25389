/* sst-dumpi's readers and writers of sections. Functions that return int give 1, or 0 with a message on
 * stderr. Reading a section keeps the position among the records, and an absent section reads as empty. */
#ifndef DUMPI_COMMON_IO_H
#define DUMPI_COMMON_IO_H

#include <dumpi/common/dumpiio.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Has no effect; programs that were linked to sst-dumpi refer to it. */
DUMPI_API extern uint64_t dumpi_debug;

/* ---- Reading ---- */

/** The same as undumpi_open(). */
DUMPI_API dumpi_profile *dumpi_open_input_file(const char *fname);

/** Goes to the first record. */
DUMPI_API int dumpi_start_stream_read(dumpi_profile *profile);

/** Announces the next record, for its dumpi_read_X() or libundumpi_grab_X(); a record that nobody took is
 *  skipped. DUMPI_END_OF_STREAM after the last, and at damage. */
DUMPI_API dumpi_function dumpi_read_next_function(dumpi_profile *profile);

/** Overwrites every member without freeing the old ones. */
DUMPI_API int dumpi_read_header(dumpi_profile *profile, dumpi_header *header);
DUMPI_API int dumpi_read_footer(dumpi_profile *profile, dumpi_footer *footer);
/** Appends to `keyvals`. */
DUMPI_API int dumpi_read_keyval_record(dumpi_profile *profile, dumpi_keyval_record *keyvals);
/** The caller frees `sizes->size`. */
DUMPI_API int dumpi_read_datatype_sizes(dumpi_profile *profile, dumpi_sizeof *sizes);
DUMPI_API void dumpi_read_perfctr_labels(dumpi_profile *profile, int *counters, dumpi_perflabel_t *labels,
                                         int maxlabels);
/** The caller frees both arrays and each name. */
DUMPI_API int dumpi_read_function_addresses(dumpi_profile *profile, int *count, uint64_t **addresses,
                                            char ***names);

/* ---- Headers, footers and keyvals in memory. Those that free accept NULL. ---- */

/** Describes this process. NULL without memory. */
DUMPI_API dumpi_header *dumpi_build_header(void);
DUMPI_API void dumpi_free_header(dumpi_header *header);
DUMPI_API void dumpi_free_footer(dumpi_footer *footer);

DUMPI_API dumpi_keyval_record *dumpi_alloc_keyval_record(void);
/** Appends copies of the texts. */
DUMPI_API void dumpi_push_keyval_entry(dumpi_keyval_record *keyvals, const char *key, const char *val);
/** Frees the entry; 0 if it is not in the record. */
DUMPI_API int dumpi_erase_keyval_entry(dumpi_keyval_record *keyvals, dumpi_keyval_entry *unwanted);
DUMPI_API void dumpi_clear_keyval_record(dumpi_keyval_record *keyvals);
DUMPI_API void dumpi_free_keyval_record(dumpi_keyval_record *keyvals);

/* ---- Writing: the records, then the sections in any order, then the index ---- */

/** Stored times count from these seconds, for at most 65,535 more. `bufsize` is how many bytes gather before
 *  a write, or 0. All waits in memory until the caller sets `file`. NULL without memory. */
DUMPI_API dumpi_profile *dumpi_alloc_output_profile(int cpu_time_offset, int wall_time_offset, int bufsize);
/** Closes `file` if it is still open. */
DUMPI_API void dumpi_free_output_profile(dumpi_profile *profile);
/** For a profile's `file`. NULL with a message on stderr. */
DUMPI_API FILE *dumpi_open_output_file(const char *fname);

/** Begins the records anew, with the profile's time offsets. A new profile has done so. */
DUMPI_API int dumpi_start_stream_write(dumpi_profile *profile);

DUMPI_API int dumpi_write_header(dumpi_profile *profile, const dumpi_header *header);
DUMPI_API int dumpi_write_footer(dumpi_profile *profile, const dumpi_footer *footer);
/** sst-dumpi's reader fails on more than one entry. */
DUMPI_API int dumpi_write_keyval_record(dumpi_profile *profile, const dumpi_keyval_record *keyvals);
DUMPI_API int dumpi_write_datatype_sizes(dumpi_profile *profile, const dumpi_sizeof *sizes);
DUMPI_API int dumpi_write_perfctr_labels(dumpi_profile *profile, int counters, dumpi_perflabel_t *labels);
DUMPI_API int dumpi_write_function_addresses(dumpi_profile *profile, int count, const uint64_t *addresses,
                                             char **names);
/** Finishes and closes the file. Returns 0 if any write has failed. */
DUMPI_API int dumpi_write_index(dumpi_profile *profile);

#ifdef __cplusplus
}
#endif
#endif
