/* This process's trace: memory until MPI is being started, and files from then on. Any thread may call these.
 * They keep errno, and take a lock, so none is on the usual path of a call. */
#ifndef DUMPI_RECORDER_STORE_H
#define DUMPI_RECORDER_STORE_H

#include "container/fact.h"
#include "container/prologue.h"
#include "recorder/thread.h"
#include "recorder/trace_files.h"

/* Once, after the settings are loaded. */
void store_choose_mode(void);
/* At start-up, while warnings are still held. */
void store_choose_format(void);

/* Starts to write, with the memory of `self`, which may be in a call. It takes over `files`, and discards
 * them if it fails. */
bool store_open(recording *self, trace_files *files, const prologue *head);
/* Until store_confirm(), the files may prove to be another rank's or run's. This removes them, and all that
 * they held waits for the next. */
void store_retract(void);
void store_confirm(void);
/* Whether the files that were opened cannot be mapped. */
bool store_is_unmapped(void);
/* In place of store_open(). Calls are still followed, since with `sync enable` other ranks count on this one.
 */
void store_go_without(void);
/* For a call that a signal handler has left, perhaps in the middle of a flush. */
void store_let_go(void);
/* From now on calls are only handed on. */
void store_turn_off(void);
bool store_is_off(void);
/* False in a profile. */
bool store_keeps_records(void);

/* Writes a finished file. A later call opens it again. */
void store_finish(const char *ending);
/* The same when the process is about to end: other threads then wait for that. NULL keeps an earlier ending.
 */
void store_end(const char *ending);
/* In a forked child, which must leave its parent's files alone. */
void store_after_fork(void);

/* Gives the thread memory in the current files. False if it is not to record. */
bool store_admit(recording *self);
/* Flushes, and enlarges the stage if need be. False if the call is lost, which the trace then says. Before
 * the files exist, only what is `essential` may take memory without limit. */
bool store_make_room(recording *self, record_room room, bool essential);
void store_enter_era(recording *self, int16_t cpu_era, int16_t wall_era);
/* For `size` more bytes. Earlier pieces stay where they are. */
bool store_grow_scratch(recording *self, size_t size);
/* Zeroed memory for the thread's totals. NULL if there is none. */
total *store_add_totals(recording *self, size_t size);
/* Now and then, for a thread that may never flush. */
void store_look_after_files(recording *self, int64_t now_ns);

/* False if the trace does not get it. */
bool store_define(recording *self, const dumpi_definition *definition);
void store_define_datatype(recording *self, int64_t id, int64_t size);
void store_fact(const fact *item);
/* Only if none of that type and key has come through here before. */
void store_fact_once(const fact *item);
__attribute__((format(printf, 2, 3))) void store_property(const char *name, const char *format, ...);
/* Adds to the property `dropped`, and warns, the first time for each `reason`. That is a string literal. */
void store_note_loss(const char *reason);
/* The same from a signal handler, for the next call or the finish to do. */
void store_note_loss_later(const char *reason);

/* The calls made so far, by label. The caller frees them; NULL without memory. */
uint64_t *store_call_counts(void);

#endif
