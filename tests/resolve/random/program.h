/* random_program SEED STEPS [classic|steady] is a correct MPI program that the seed chooses. Each rank writes
 * the truth to truth.RANK, in the words of `list_events truth`. That truth is MPI's own: every message
 * carries the number of its send, and members come from MPI_Group_translate_ranks. With `classic`, it keeps
 * to what sst-dumpi can record. With `steady`, no two senders race for a wildcard. */
#ifndef DUMPI_TESTS_RANDOM_PROGRAM_H
#define DUMPI_TESTS_RANDOM_PROGRAM_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { MOST_RANKS = 16, MOST_INTS = 24 };

/* A communicator as one member sees it. */
typedef struct team {
    MPI_Comm comm;
    int rank, size, peers;   /* `peers` is the size of the remote group, if there is one */
    bool is_inter, is_first; /* of its two groups */
    int worlds[MOST_RANKS], peer_worlds[MOST_RANKS];
} team;

extern int world_rank;
extern bool is_classic, is_steady;
extern FILE *truth;

/* Numbers below `limit`. All ranks draw the same from the first, as long as they draw equally often in a
 * step. */
int draw(int limit);
int draw_own(int limit);

team team_of(MPI_Comm comm);

/* To be called before each collective call of any kind. */
void tell_collective(const team *on, const char *name, int sent_ints, int received_ints);

void step_messages(const team *on);
void step_ring(const team *on);
void begin_lasting_receive(const team *on);
void end_lasting_receive(const team *on);

void step_collective(const team *on);
void step_neighbours(const team *on);
void step_window(const team *on);

/* The result may be MPI_COMM_NULL. */
MPI_Comm step_construct(const team *from);
void release(MPI_Comm *comm);

#endif
