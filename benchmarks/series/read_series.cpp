// Reads each step of a study's series once, on all the cores, for large.py to time.

#include <cstdio>

#include "ifc/error.hpp"
#include "ifc/files.hpp"
#include "ifc/thread_pool.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  try {
    const ifc::Dataset dataset = ifc::read_dataset(argv[1]);
    ifc::ThreadPool pool;
    for (const ifc::Level& level : dataset.levels) {
      ifc::parallel_for(&pool, level.runs, [&](std::size_t run) {
        const ifc::Series& series = *level.series.at(run);
        const ifc::Series::Reader read = series.open();
        std::vector<double> field(dataset.channel_count() * level.grid.nodes());
        for (std::size_t step = 0; step < series.times.size(); ++step) read(step, field);
      });
    }
  } catch (const ifc::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
