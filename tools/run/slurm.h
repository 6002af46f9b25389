/* Slurm's srun and sbatch, whose --export can keep variables from the job. */
#ifndef DUMPI_RUN_SLURM_H
#define DUMPI_RUN_SLURM_H

#include "lib/words.h"

/* Add the variables `names` to the lists in the environment, and to those on the command line or in the
 * script of the launcher at that position. */
void slurm_forward_by_variables(const words *names, const char *tracer);
void slurm_forward_by_options(words *command, size_t launcher, const words *names, const char *tracer);

/* Whether this sbatch command waits for its job. */
bool slurm_waits(char *const *command);

/* Whether this process descends from the shell of `srun --pty`, which has the variables of a rank. */
bool slurm_is_in_shell(void);

#endif
