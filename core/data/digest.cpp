#include "data/digest.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "data/runs.hpp"

namespace ifc {
namespace {

class NumberHash {
 public:
  void add(double value) {
    value += 0.0;  // -0 becomes 0.
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    state_ = (state_ ^ bits) * kGoldenRatio;
    state_ ^= state_ >> 32U;
  }

  template <class Number>
  void add(std::span<const Number> values) {
    add(static_cast<double>(values.size()));
    for (const Number value : values) add(static_cast<double>(value));
  }

  /// Stirred once more, so that the last number too reaches every bit.
  [[nodiscard]] std::uint64_t finish() {
    add(0.0);
    return state_;
  }

 private:
  static constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15U;
  std::uint64_t state_ = kGoldenRatio;
};

NumberHash hash_level(const Dataset& dataset, const Level& level) {
  NumberHash hash;
  hash.add(static_cast<double>(dataset.fidelity_kind));
  hash.add(static_cast<double>(dataset.centering));
  hash.add(level.label);
  // Some file forms keep an axis of one node, and some drop it.
  for (const std::size_t length : level.grid.shape) {
    if (length > 1) hash.add(static_cast<double>(length));
  }
  hash.add(std::span(level.grid.points()));
  hash.add(std::span(level.grid.cells.nodes));
  hash.add(std::span(level.grid.extent));
  return hash;
}

}  // namespace

std::string data_digest(const Dataset& dataset) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < dataset.levels.size(); ++index) {
    const Level& level = dataset.levels[index];
    const NumberHash shared = hash_level(dataset, level);
    const std::size_t size = dataset.channel_count() * level.grid.nodes();
    for (std::size_t row = 0; row < level.runs; ++row) {
      NumberHash run = shared;
      run.add(inputs_of(dataset, {index, row}));
      std::visit([&](const auto& y) { run.add(std::span(y).subspan(row * size, size)); }, level.y);
      if (!level.series.empty()) run.add(std::span(level.series[row]->times));
      sum += run.finish();
    }
  }
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, sum);
  return digits.data();
}

}  // namespace ifc
