#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace ifc::morph {

/// The group of each item, with the groups numbered from 0.
struct Labels {
  std::vector<std::uint32_t> of;
  std::size_t count = 0;
};

/// Items that are joined into groups, pair by pair.
class Partition {
 public:
  explicit Partition(std::size_t items) : parents_(items) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  [[nodiscard]] Labels labels() {
    Labels labels{std::vector<std::uint32_t>(parents_.size())};
    for (std::uint32_t item = 0; item < parents_.size(); ++item) {
      const std::uint32_t first = root(item);
      labels.of[item] =
          first == item ? static_cast<std::uint32_t>(labels.count++) : labels.of[first];
    }
    return labels;
  }

 private:
  std::uint32_t root(std::uint32_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  std::vector<std::uint32_t> parents_;
};

}  // namespace ifc::morph
