#include "model/dataset_columns.hpp"

#include <algorithm>
#include <numeric>

#include "base/message.hpp"
#include "base/text.hpp"
#include "data/match_names.hpp"
#include "data/runs.hpp"

namespace ifc {
namespace {

/// A test set of one level cannot show that a further column only restates the mesh.
bool has_spare_inputs(const ModelInfo& info, const Dataset& truth) {
  const auto places = find_names(names_of(info.inputs), truth.inputs, "the dataset");
  return truth.inputs.size() > places.size() &&
         std::count(places.begin(), places.end(), std::nullopt) == 0;
}

void check_comparable(const ModelInfo& info, const Dataset& truth) {
  check(truth);
  if (truth.levels[0].input_count() != info.inputs.size() && !has_spare_inputs(info, truth)) {
    fail(x_name(truth, 0), " has ", truth.levels[0].input_count(), " inputs but the model has ",
         info.inputs.size(), "; give the columns that it was trained on");
  }
  if (truth.channel_count() != info.channel_count()) {
    fail("the dataset has ", truth.channel_count(), " channels but the model has ",
         info.channel_count(), "; name the same \"channels\" as in training");
  }
  if (truth.fidelity_kind != info.fidelity_kind) {
    fail("the dataset's levels are labelled by ", name(truth.fidelity_kind), " but the model's by ",
         name(info.fidelity_kind), "; label them as in training");
  }
  if (truth.centering != info.centering &&
      (truth.states_centering || truth.centering != Centering::node)) {
    fail("the dataset's \"centering\" is ", name(truth.centering), " but the model's is ",
         name(info.centering), "; set it as in training");
  }
}

std::vector<std::size_t> columns_by_name(const Names& wanted, const Names& given, std::size_t count,
                                         std::vector<std::string>& warnings) {
  constexpr std::string_view kSource = "the dataset";
  if (auto places = match_names(wanted, given, kSource)) return *std::move(places);
  if (!wanted.empty() && !given.empty()) warnings.push_back(taken_in_order(wanted, given, kSource));
  std::vector<std::size_t> in_order(count);
  std::iota(in_order.begin(), in_order.end(), 0);
  return in_order;
}

}  // namespace

DatasetColumns find_columns(const ModelInfo& info, const Dataset& dataset) {
  check_comparable(info, dataset);
  DatasetColumns columns;
  columns.inputs =
      columns_by_name(names_of(info.inputs), dataset.inputs, info.inputs.size(), columns.warnings);
  for (std::size_t i = 0; i < dataset.inputs.size(); ++i) {
    if (std::count(columns.inputs.begin(), columns.inputs.end(), i) > 0) continue;
    columns.warnings.push_back(message("the model has no input ", in_quotes(dataset.inputs[i]),
                                       ", so that column is ignored"));
  }
  columns.channels =
      columns_by_name(info.channels, dataset.channels, info.channel_count(), columns.warnings);
  return columns;
}

}  // namespace ifc
