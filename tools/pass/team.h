/* The processes that share a command's loops. One, the leader, runs the command and alone prints. The others
 * are workers, which only do pieces, so they cannot disagree about options, errors or what comes next. A
 * process that joins no team is a leader without workers. */
#ifndef DUMPI_PASS_TEAM_H
#define DUMPI_PASS_TEAM_H

#include "lib/serialiser.h"
#include "pass/run_input.h"

/* Processes that run the same program file. Only the thread that joined calls these functions. */
typedef struct team {
    unsigned size, own; /* the leader is 0 */
    /* From the leader to all. Like `receive`, it fills an empty serialiser. */
    void (*broadcast)(serialiser *data);
    /* Between the leader and a worker, in order. */
    void (*send)(unsigned to, const serialiser *data);
    void (*receive)(unsigned from, serialiser *data);
} team;

void team_join(const team *processes);
unsigned team_size(void);
unsigned team_own_process(void);

/* False if the workers are in the middle of a loop, and cannot hear. */
bool team_dismiss_workers(void);

/* While a worker reads a loop's context: it cannot take part. The leader then prints why, and exits. */
__attribute__((format(printf, 1, 2))) void team_refuse(const char *format, ...);

/* ---- For loop.c. What sends a serialiser frees it, and what receives one rewinds it. ---- */

void team_send(unsigned to, serialiser *data);
void team_receive(unsigned from, serialiser *data);

/* A worker opens the run once and keeps it. False if it has had to refuse. */
bool team_serialise_input(serialiser *data, run_input **in);

/* The leader hands out a loop, and returns once all workers have accepted it. */
void team_begin_work(serialiser *data);
void team_end_work(void);
/* A worker's side of that. Both are false if it is dismissed instead. */
bool team_await_work(serialiser *data);
bool team_accept_work(void);

#endif
