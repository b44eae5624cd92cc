#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ifc/grid.hpp"
#include "session.hpp"

namespace ifc::command {

/// What a file of fields will hold.
struct FieldSet {
  std::size_t runs = 0;
  Grid grid;
  std::vector<std::string> channels;  ///< Empty without a channel axis.
  Centering centering = Centering::node;

  [[nodiscard]] std::vector<std::string> value_names() const {
    return channels.empty() ? std::vector<std::string>{"value"} : channels;
  }
  [[nodiscard]] std::size_t field_size() const {
    return (channels.empty() ? 1 : channels.size()) * grid.nodes();
  }
};

/// Takes the field of each run in turn, (channels, nodes), so that they need not all be in memory.
using FieldWriter = std::function<void(std::size_t run, std::span<const double> field)>;

/// The extension chooses the format; an empty path means CSV on standard output. `fields` must
/// outlive the writer.
FieldWriter open_field_writer(Session& session, const std::string& path, const FieldSet& fields);

using TextSink = std::function<void(std::string_view)>;
FieldWriter csv_writer(const TextSink& sink, const FieldSet& fields);
FieldWriter vtk_writer(AtomicFile& file, const FieldSet& fields);

}  // namespace ifc::command
