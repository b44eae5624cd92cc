#include "model/moved_decoding.hpp"

#include <algorithm>
#include <cmath>

namespace ifc {

Decoding move_decoding(const Decoding& decoding, Transfer& transfer, std::size_t nodes,
                       Moved what) {
  const FieldScale& scale = decoding.scale;
  const std::size_t outputs = scale.channels() * nodes;
  Decoding moved{{scale.power, scale.unit, std::vector<double>(outputs),
                  std::vector<float>(outputs, 1), scale.sign},
                 {Matrix<float>(decoding.basis.rows.rows(), outputs)},
                 std::vector<std::vector<float>>(decoding.left_out.size())};
  std::vector<double> own(scale.mean);
  std::vector<double> result(outputs);
  std::vector<double> scratch(transfer.scratch_size());
  const auto move = [&] {
    for (std::size_t c = 0; c < scale.channels(); ++c) {
      const auto source = std::span(own).subspan(c * scale.nodes(), scale.nodes());
      const auto target = std::span(result).subspan(c * nodes, nodes);
      what == Moved::values ? transfer.apply(source, target, scratch)
                            : transfer.estimate_error(source, target, scratch);
    }
  };
  move();
  moved.scale.mean = result;
  for (std::size_t k = 0; k < decoding.basis.rows.rows(); ++k) {
    for (std::size_t j = 0; j < own.size(); ++j)
      own[j] = scale.weight[j] * decoding.basis.rows(k, j);
    move();
    std::copy(result.begin(), result.end(), &moved.basis.rows(k, 0));
  }
  for (std::size_t k = 0; k < decoding.left_out.size(); ++k) {
    if (decoding.left_out[k].empty() || what == Moved::errors) continue;
    for (std::size_t j = 0; j < own.size(); ++j)
      own[j] = scale.weight[j] * std::sqrt(decoding.left_out[k][j]);
    move();
    moved.left_out[k].resize(outputs);
    for (std::size_t j = 0; j < outputs; ++j)
      moved.left_out[k][j] = static_cast<float>(result[j] * result[j]);
  }
  return moved;
}

}  // namespace ifc
