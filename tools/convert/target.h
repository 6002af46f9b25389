/* The run that an import writes, or a part of it, which takes one rank after the other. It applies the
 * selection and the format's limits, and keeps account of what the source did not tell. After a failure it
 * takes nothing more. */
#ifndef DUMPI_CONVERT_TARGET_H
#define DUMPI_CONVERT_TARGET_H

#include "container/writer.h"
#include "lib/table.h"
#include "pass/destination.h"
#include "pass/loop.h"

/* What a rank's source did not tell. docs/format.md has the word for each in the property `import.lacks`. */
enum {
    LACKS_ARGUMENTS = 1 << 0,
    LACKS_DATATYPES = 1 << 1,
    LACKS_VECTORS = 1 << 2,
    LACKS_SENDS = 1 << 3,
    LACKS_RECEIVES = 1 << 4,
    LACKS_COMPLETIONS = 1 << 5,
    LACKS_COLLECTIVES = 1 << 6,
    LACKS_CLOCKS = 1 << 7,
    LACKS_START = 1 << 8,
    LACKS_EVENTS = 1 << 9,
    LACKS_PAUSES = 1 << 10,
    LACKS_IN_PLACE = 1 << 11,
    LACKS_LEAVES = 1 << 12,
    LACKS_LOCATIONS = 1 << 13,
    LACKS_HALVES = 1 << 14,
    LACKS_MEMBERS = 1 << 15
};

/* Times beyond this, 63 years, do not fit a trace. */
#define TARGET_LATEST_NS (INT64_C(2000000000) * NS_PER_SECOND)

typedef struct target {
    const char *source, *format;
    const selection *choice;
    const destination *out;
    bool is_survey;    /* nothing is written or said; it only finds `origin_ns` */
    int64_t origin_ns; /* the start of the first call */
    bool failed, is_damaged;

    uint32_t damages_told;

    /* Of a part: */
    size_t index;
    loop_piece *piece; /* takes its messages */
    writer *file;      /* NULL while a rank is left out */
    prologue head;
    uint32_t lacks;      /* the importer adds to these */
    const char *ending;  /* as far as its calls tell */
    int64_t open_models; /* the world and the sessions that they have started and not finalized */
    buffer meta;         /* the .meta file, if its first rank is the run's */

    /* Of either: */
    ARRAY_OF(struct begun_rank) begun;
    table ranks; /* the same, as a set */
    uint32_t ranks_written, any_lacks;
    uint64_t calls;
} target;

target target_for(const char *path, const char *format, const selection *choice, const destination *out);

/* Has `read` fill so many parts, on several threads. Only parts take ranks. What is said and written is as if
 * they were read in order, up to the first failure. */
void target_read_parts(target *to, size_t count, void (*read)(target *part, void *context), void *context);
/* How much of the part has been read, from 0 to 1. */
void target_progress(const target *part, double done);
/* Whether it is worth reading this rank. */
bool target_wants_rank(const target *to, uint32_t rank);

/* Says "SOURCE: TEXT", unless there has been a failure before, and returns false. */
__attribute__((format(printf, 2, 3))) bool target_fail(target *to, const char *format, ...);
/* The same for damage, which leaves the import to go on with what can be read. */
__attribute__((format(printf, 2, 3))) void target_damage(target *to, const char *format, ...);
/* The same for what is merely worth knowing. */
__attribute__((format(printf, 2, 3))) void target_note(const target *to, const char *format, ...);

/* `first_ns` is about when its calls begin. They come in the order in which they returned, with corrected
 * times. */
void target_begin_rank(target *to, const prologue *head, int64_t first_ns);
void target_call(target *to, const dumpi_call *call);
void target_define(target *to, const dumpi_definition *definition);
void target_fact(target *to, fact item);
/* As writer_frame() and writer_path(). */
void target_frame(target *to, uint32_t number, uint32_t caller, uint64_t site, uint64_t function,
                  unsigned flags);
void target_path(target *to, uint32_t path, uint32_t frame);
void target_count_skipped(target *to, unsigned label, uint64_t calls);
/* `ending` may be NULL; the calls then tell it, if they can. */
void target_end_rank(target *to, const char *ending);

__attribute__((format(printf, 3, 4))) void target_property(target *to, const char *name, const char *format,
                                                           ...);
/* Says that the rank's times are on the run's common clock, to within `error_ns`. */
void target_vouch_for_clock(target *to, int64_t error_ns);
/* A named region begins or ends. */
void target_region(target *to, bool begins, uint64_t key, uint32_t thread, int64_t ns);

/* A call with times and no arguments. */
dumpi_call target_bare_call(const dumpi_signature *signature, uint32_t thread, int64_t start_ns,
                            int64_t end_ns);
/* The MPI function with exactly this name, in any letter case, or NULL. */
const dumpi_signature *target_function_named(const char *name);

/* The bits for the words of the property `import.lacks`. */
uint32_t target_parse_lacks(const char *list);

/* Says what was written and what it lacks. The caller frees it. */
char *target_summary(const target *to);
void target_free(target *to);

#endif
