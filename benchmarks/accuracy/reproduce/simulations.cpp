#include "reproduce/simulations.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <string_view>

#include "base/message.hpp"
#include "ifc/atomic_file.hpp"

namespace ifc::reproduce {
namespace {

constexpr std::size_t kRunsInPiece = 16;

std::size_t run_count(const Batch& batch) { return batch.x.size() / batch.task->inputs.size(); }

std::size_t value_count(const Batch& batch) {
  return run_count(batch) * batch.task->channel_count() * batch.mesh * batch.mesh;
}

}  // namespace

std::vector<Batch> SimulationCache::pieces(const Batch& batch) {
  const std::size_t length = kRunsInPiece * batch.task->inputs.size();
  std::vector<Batch> result;
  for (std::size_t first = 0; first < batch.x.size(); first += length) {
    const auto x = std::span(batch.x).subspan(first, std::min(length, batch.x.size() - first));
    result.push_back({batch.task, batch.mesh, {x.begin(), x.end()}});
  }
  return result;
}

std::filesystem::path SimulationCache::file(const Batch& piece) const {
  const std::string_view bytes(reinterpret_cast<const char*>(piece.x.data()),
                               piece.x.size() * sizeof(double));
  return folder_ / piece.task->name /
         message(piece.mesh, "-", std::hash<std::string_view>{}(bytes), ".f64");
}

bool SimulationCache::holds(const Batch& piece) const {
  std::error_code missing;
  return std::filesystem::file_size(file(piece), missing) == value_count(piece) * sizeof(double);
}

void SimulationCache::add(const Batch& piece) const {
  const Level level = simulate(*piece.task, piece.x, piece.mesh);
  std::filesystem::create_directories(file(piece).parent_path());
  AtomicFile output(file(piece));
  output.write(std::as_bytes(std::span(std::get<std::vector<double>>(level.y))));
  output.commit();
}

Level SimulationCache::load(const Batch& batch) const {
  std::vector<double> y(value_count(batch));
  double* next = y.data();
  for (const Batch& piece : pieces(batch)) {
    if (!holds(piece)) add(piece);
    std::ifstream input(file(piece), std::ios::binary);
    input.read(reinterpret_cast<char*>(next),
               static_cast<std::streamsize>(value_count(piece) * sizeof(double)));
    if (!input) fail("cannot read ", file(piece).string(), "; delete it to solve those runs again");
    next += value_count(piece);
  }
  return {.label = static_cast<double>(batch.mesh),
          .runs = run_count(batch),
          .x = batch.x,
          .y = std::move(y),
          .grid = {{batch.mesh, batch.mesh}}};
}

}  // namespace ifc::reproduce
