// Calls MPI from a constructor before main, virtual functions, a lambda, a thread, and destructors during an
// exception.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <functional>
#include <mpi.h>
#include <stdexcept>
#include <thread>

struct library {
    library() {
        int level;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
    }
    ~library() {
        MPI_Finalize();
    }
} mpi;

struct guard {
    ~guard() {
        MPI_Barrier(MPI_COMM_WORLD);
    }
};

struct solver {
    virtual void solve() = 0;
};

template <int N> struct level : solver {
    void solve() override {
        guard at_end;
        if (N % 2)
            throw std::runtime_error("odd");
    }
};

int main() {
    level<1> odd;
    level<2> even;
    solver *volatile solvers[] = {&odd, &even};
    std::function<void()> work = [&] {
        for (int i = 0; i < 10; i++) {
            try {
                solvers[i % 2]->solve();
            } catch (const std::exception &) {
                MPI_Barrier(MPI_COMM_SELF);
            }
        }
    };
    work();
    std::thread(work).join();
}
