#include "transform/decoding.hpp"

#include <cmath>
#include <string>

namespace ifc {

FieldScale FieldScale::load(const PartReader& file, std::size_t channels, std::size_t nodes) {
  FieldScale scale{file.doubles("power", channels), file.doubles("unit", channels),
                   file.doubles("mean", channels * nodes), file.floats("weight", channels * nodes)};
  if (file.has("sign")) scale.sign = file.doubles("sign", channels);
  return scale;
}

void FieldScale::save(const PartWriter& file) const {
  file.array("power", power);
  file.array("unit", unit);
  file.array("mean", mean);
  file.array("weight", weight);
  file.array("sign", sign);
}

kernels::Units FieldScale::units(std::size_t channel, double spacing) const {
  const double amplitude = power[channel] == 0 ? 1 : std::pow(spacing, power[channel]);
  const std::size_t first = channel * nodes();
  return {amplitude, &mean[first], amplitude * unit[channel], &weight[first]};
}

void Decoding::load_left_out(const PartReader& file, std::size_t terms) {
  const PartReader stored = file.part("left_out");
  left_out.resize(terms);
  for (std::size_t k = 0; k < terms; ++k) {
    const std::string name = std::to_string(k);
    if (stored.has(name)) left_out[k] = stored.floats(name, basis.rows.cols());
  }
}

void Decoding::save(const PartWriter& file) const {
  scale.save(file);
  basis.save(file);
  for (std::size_t k = 0; k < left_out.size(); ++k) {
    file.part("left_out").array(std::to_string(k), left_out[k]);
  }
}

}  // namespace ifc
