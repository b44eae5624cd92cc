#include "transform/encoding.hpp"

namespace ifc {

void InputDrift::align(double spacing, View scaled) const {
  for (std::size_t n = 0; n < scaled.rows; ++n) {
    for (std::size_t i = 0; i < scaled.cols; ++i) {
      scaled(n, i) += (spacing - finest) * (rates(i, 0) + rates(i, 1) * scaled(n, i));
    }
  }
}

Encoding Encoding::load(const PartReader& file, std::size_t inputs) {
  const auto [exponential, coarsest, origin, rate] = file.numbers<4>("fidelity");
  return {{exponential != 0, coarsest, origin, rate},
          file.doubles("input_centre", inputs),
          file.doubles("input_gain", inputs),
          {file.numbers<1>("drift_finest")[0], file.matrix("drift_rates", inputs, 2)}};
}

void Encoding::save(const PartWriter& file) const {
  file.numbers("fidelity", {fidelity.exponential ? 1.0 : 0.0, fidelity.coarsest, fidelity.origin,
                            fidelity.rate});
  file.array("input_centre", input_centre);
  file.array("input_gain", input_gain);
  file.numbers("drift_finest", {drift.finest});
  file.matrix("drift_rates", drift.rates);
}

void Encoding::scale_inputs(std::span<const double> x, View scaled) const {
  for (std::size_t n = 0; n < scaled.rows; ++n) {
    for (std::size_t i = 0; i < scaled.cols; ++i) {
      scaled(n, i) = (x[n * scaled.cols + i] - input_centre[i]) * input_gain[i];
    }
  }
}

}  // namespace ifc
