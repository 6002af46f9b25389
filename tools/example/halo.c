/* Heat spreads through a plate that a burner warms along its top. Each rank owns a band of rows and swaps
 * edge rows with its neighbours at every step.
 *
 * The program has a load imbalance on purpose. A row under the burner also radiates, which takes far longer
 * to compute, yet every rank gets the same number of rows. `halo --balanced` shares the rows by cost instead
 * and gives the same answer.
 *
 * Build: mpicc -O2 halo.c -o halo */

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 512, COLUMNS = 512, BURNER_ROWS = 128, STEPS = 200, NEWTON_STEPS = 4 };
enum { BURNER_ROW_COST = 10 }; /* in plain rows, roughly */
enum { TAG_UP, TAG_DOWN };

typedef double plate_row[COLUMNS];

/* One rank's rows are 1 to `rows`. Rows 0 and `rows` + 1 are the halo: copies of the neighbours' edges. */
typedef struct {
    int first_row, rows;
    int above, below;
    plate_row *now, *next;
} band;

static int row_cost(int row, bool balanced) {
    return balanced && row < BURNER_ROWS ? BURNER_ROW_COST : 1;
}

static int first_row_of(int rank, int ranks, bool balanced) {
    int total = 0;
    for (int row = 0; row < ROWS; row++)
        total += row_cost(row, balanced);
    int row = 0;
    for (int cost = 0; cost < total * rank / ranks; row++)
        cost += row_cost(row, balanced);
    return row;
}

static plate_row *allocate_rows(int rows) {
    plate_row *cells = calloc((size_t)rows + 2, sizeof *cells);
    if (!cells) {
        perror("halo");
        exit(EXIT_FAILURE);
    }
    return cells;
}

static band make_band(int rank, int ranks, bool balanced) {
    band mine = {.first_row = first_row_of(rank, ranks, balanced),
                 .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                 .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    mine.rows = first_row_of(rank + 1, ranks, balanced) - mine.first_row;
    mine.now = allocate_rows(mine.rows);
    mine.next = allocate_rows(mine.rows);
    return mine;
}

static void exchange_halo(band *mine) {
    MPI_Request requests[4];
    MPI_Status statuses[4];
    plate_row *cells = mine->now;
    MPI_Irecv(cells[0], COLUMNS, MPI_DOUBLE, mine->above, TAG_DOWN, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(cells[mine->rows + 1], COLUMNS, MPI_DOUBLE, mine->below, TAG_UP, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(cells[1], COLUMNS, MPI_DOUBLE, mine->above, TAG_UP, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(cells[mine->rows], COLUMNS, MPI_DOUBLE, mine->below, TAG_DOWN, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

/* Solves t + radiation * t^4 = heated for the temperature t. */
static double burn(double temperature) {
    const double heated = temperature + 5.0, radiation = 1e-11;
    double t = heated;
    for (int i = 0; i < NEWTON_STEPS; i++) {
        double cube = t * t * t;
        t -= (t + radiation * cube * t - heated) / (1.0 + 4.0 * radiation * cube);
    }
    return t;
}

/* Returns the highest temperature in the band. */
static double advance(band *mine) {
    plate_row *now = mine->now, *next = mine->next;
    double hottest = 0.0;
    for (int row = 1; row <= mine->rows; row++) {
        bool under_burner = mine->first_row + row <= BURNER_ROWS;
        for (int x = 1; x < COLUMNS - 1; x++) {
            double t = 0.25 * (now[row - 1][x] + now[row + 1][x] + now[row][x - 1] + now[row][x + 1]);
            next[row][x] = under_burner ? burn(t) : t;
            if (next[row][x] > hottest)
                hottest = next[row][x];
        }
    }
    mine->now = next;
    mine->next = now;
    return hottest;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const int most_ranks = BURNER_ROWS; /* so that every rank gets a row */
    bool balanced = argc == 2 && strcmp(argv[1], "--balanced") == 0;
    if ((argc > 1 && !balanced) || ranks > most_ranks) {
        if (rank == 0)
            fprintf(stderr, "usage: halo [--balanced], on at most %d ranks\n", most_ranks);
        MPI_Finalize();
        return 2;
    }

    band mine = make_band(rank, ranks, balanced);
    double started = MPI_Wtime(), hottest = 0.0;
    for (int step = 0; step < STEPS; step++) {
        exchange_halo(&mine);
        double hottest_here = advance(&mine);
        MPI_Allreduce(&hottest_here, &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    double seconds = MPI_Wtime() - started;
    if (rank == 0)
        printf("hottest point %.6f after %d steps on %d ranks, in %.2f s\n", hottest, STEPS, ranks, seconds);

    free(mine.now);
    free(mine.next);
    MPI_Finalize();
    return 0;
}
