/* Lets a test program say, beside each call, what the trace must hold for it. expect_records in helpers.sh
 * then compares the two. A claim is a list of records that came last before it, such as
 *
 *     expect("Irecv source=ANY_SOURCE request=r1; Wait request=r1 status=%d/7/16 !error", peer);
 *
 * Each has the call's name, fields that it must have, and after '!' fields that it must lack. Names go
 * without "MPI_" and "array_of_". A status is source/tag/bytes. A handle is a letter for its kind and a
 * number, counted in the order in which the ids first appear in the section. */
#ifndef TESTS_MPI_EXPECT_H
#define TESTS_MPI_EXPECT_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* GCC takes MPI_STATUSES_IGNORE and other constants for arrays that are too short. */
#if !defined(__clang__) && __GNUC__ >= 11
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif

/* An address that ends the program if it is read. */
#define WILD ((void *)(uintptr_t)0xdead0)

extern int rank, peer; /* in the world; the peer is the next rank, in a ring */

/* MPI_Init, and then expect_begin(). */
void start_job(void);
/* The claims go to the file `name`-RANK. */
void expect_begin(const char *name, MPI_Comm world);

__attribute__((format(printf, 4, 5))) void expect_at(const char *file, int line, const char *mode,
                                                     const char *format, ...);
#define expect(...) expect_at(__FILE__, __LINE__, "last", __VA_ARGS__)
/* There are no other records since the previous claim. */
#define expect_only(...) expect_at(__FILE__, __LINE__, "only", __VA_ARGS__)
#define section() expect_at(__FILE__, __LINE__, "section", "%s", "")

/* For what the program itself must see, traced or not. */
void require_at(const char *file, int line, bool holds, const char *text);
#define require(condition) require_at(__FILE__, __LINE__, condition, #condition)

/* A pause between polls, which keeps the trace short. */
void rest(void);

/* A handler for errors that the program provokes: it only counts them. */
extern int errors_handled;
void count_errors_on(MPI_Comm comm);

#endif
