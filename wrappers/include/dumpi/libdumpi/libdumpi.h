/* Lets a program control its own tracing. Any thread may call these, also before MPI_Init.
 * A program that is not linked with the tracer can do most of this through MPI_Pcontrol. */
#ifndef DUMPI_LIBDUMPI_LIBDUMPI_H
#define DUMPI_LIBDUMPI_LIBDUMPI_H

#include <dumpi/common/funclabels.h>
#include <dumpi/common/settings.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Levels of MPI_Pcontrol, with the arguments that follow them. Other levels do nothing, except that the
 * setting `pcontrol_annotations` lets sst-dumpi's 2 and 3 stand for the last two. */
enum {
    LIBDUMPI_PCONTROL_DISABLE = 0,
    LIBDUMPI_PCONTROL_ENABLE = 1,
    LIBDUMPI_PCONTROL_REGION_BEGIN = 1401, /**< a name */
    LIBDUMPI_PCONTROL_REGION_END = 1402,   /**< a name */
    LIBDUMPI_PCONTROL_KEYVAL = 1403,       /**< a key and a value, both strings */
    LIBDUMPI_PCONTROL_ANNOTATE = 1404,     /**< a printf format and its arguments */
    /** A uint64_t from 1 to 4095, then the same. A key keeps its first text. */
    LIBDUMPI_PCONTROL_ANNOTATE_KEY = 1405
};

/** The master switch. While it is off, calls are only counted; the settings of single calls are kept. */
DUMPI_API void libdumpi_disable_profiling(void);
DUMPI_API void libdumpi_enable_profiling(void);

/** For one call and its large-count form. DUMPI_ALL_FUNCTIONS means the master switch. */
DUMPI_API void libdumpi_set_profiling(dumpi_function function, dumpi_setting setting);

/** The same for any call, newer ones too, by a name such as "MPI_Ibarrier". Returns 0, or -1 if there is
 * none. */
DUMPI_API int libdumpi_set_profiling_by_name(const char *name, dumpi_setting setting);

/** Sets the fileroot. It is ignored once MPI has started. */
DUMPI_API void libdumpi_set_output(const char *fileroot);

/** Statuses on or off, from the next call on. */
DUMPI_API void libdumpi_set_status_output(dumpi_setting setting);

/** The calls made, recorded or not, indexed by dumpi_function, with their total at DUMPI_ALL_FUNCTIONS. The
 * array stays valid and up to date, which makes every later call a little slower. */
DUMPI_API const uint32_t *libdumpi_call_counts(void);

/** Mark a named stretch of the calling thread. Regions nest. */
DUMPI_API void libdumpi_region_begin(const char *name);
DUMPI_API void libdumpi_region_end(const char *name);

/** Stores a note in this rank's trace. A later value for the same key replaces an earlier one. */
DUMPI_API void libdumpi_set_keyval(const char *key, const char *value);

#ifdef __cplusplus
}
#endif
#endif
