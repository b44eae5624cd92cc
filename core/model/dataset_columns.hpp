#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ifc/dataset.hpp"
#include "ifc/model_info.hpp"

namespace ifc {

/// Where a dataset holds each of a model's inputs and channels.
struct DatasetColumns {
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> channels;
  /// For those that are taken in their order, although their names differ.
  std::vector<std::string> warnings;
};

/// Throws an Error unless the dataset is sound, and can be compared with the model.
DatasetColumns find_columns(const ModelInfo& info, const Dataset& dataset);

}  // namespace ifc
