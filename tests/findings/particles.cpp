// particles KIND: faults behind classes, templates and a wrapper round MPI. Work is counted in CPU time.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <ctime>
#include <mpi.h>
#include <string>
#include <vector>

#define APART __attribute__((noinline))

namespace md {

struct World {
    int rank = 0;
    template <typename T> APART T sum(T own) const {
        double in = own, out = 0;
        MPI_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        return static_cast<T>(out);
    }
};

class Cell {
    std::vector<double> forces = std::vector<double>(20000, 1.0);

  public:
    APART void pair_forces(long us) {
        for (std::clock_t end = std::clock() + us; std::clock() < end;)
            for (std::size_t i = 1; i < forces.size(); i++)
                forces[i] = forces[i - 1] * 0.5 + 1;
    }

    APART void advance(const World &world, bool is_crowded) {
        forces[0] = world.sum(forces[1]);
        pair_forces(is_crowded && !world.rank ? 6000 : 2000);
        forces[1] = world.sum(forces[2]);
    }

    APART void energies(const World &world) {
        for (std::size_t i = 0; i < 4000; i++)
            forces[i] = world.sum(forces[i]) / 8;
    }
};

} // namespace md

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const std::string kind = argc > 1 ? argv[1] : "";
    md::World world;
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    md::Cell cell;
    for (int step = 0; step < 40; step++) {
        cell.advance(world, kind == "crowded");
        if (kind == "tiny_reductions")
            cell.energies(world);
    }
    MPI_Finalize();
    return 0;
}
