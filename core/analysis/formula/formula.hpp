#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/query_text.hpp"

namespace ifc {

/// Which part of the mesh, and which times, a statistic is taken over.
struct Extent {
  /// Infinite along the axes that it does not limit. A probe's is a point.
  BoundingBox box{BoundingBox().high, BoundingBox().low};
  bool on_boundary = false;
  std::optional<std::size_t> region = {};  ///< Its place among the grid's.
  std::optional<std::array<double, 2>> times = {};
};

/// A formula whose names have their meanings in one model.
struct Formula {
  enum class Kind {
    number,
    input,
    time,
    // These three are fields.
    channel,
    position,
    normal,
    history,  ///< A channel of a line along time, at the current time.
    function,
    in_space,  ///< A statistic of a field.
    in_time,   ///< A statistic of a number that changes.
    at_time,
    when,
  };
  using Function = double (*)(double, double);

  Kind kind = Kind::number;
  double value = 0;
  std::size_t index = 0;       ///< Of an input, a channel or an axis.
  std::string_view name = {};  ///< Of a function.
  Function function = nullptr;
  Statistic statistic = Statistic::mean;
  bool gives_place = false;  ///< Of the extreme: along that axis, or in time.
  Extent extent = {};
  std::vector<std::shared_ptr<const Formula>> parts = {};

  // Whether it depends on these, other than through a statistic over them.
  bool is_field = false, is_timed = false, has_normals = false;
  std::size_t size = 1;  ///< With all its parts.

  /// If it is a statistic of one channel in a box, that.
  [[nodiscard]] std::optional<QuantityTerm> as_term(const ModelInfo& info) const;
};

/// A sum of multiples of such statistics, and a constant.
struct LinearQuantity {
  std::vector<QuantityTerm> terms;
  double constant = 0;
};
std::optional<LinearQuantity> as_linear(const Formula& formula, const ModelInfo& info);

/// Reads a list of quantities in turn. One such as "f1 = max(u)" has a name that the later ones may
/// use.
class FormulaReader {
 public:
  /// The description must outlive it.
  explicit FormulaReader(const ModelInfo& info) : info_(info) {}

  struct Named {
    std::string name;  ///< Or else its text.
    std::shared_ptr<const Formula> formula;
  };
  /// Throws an Error that quotes the text, and says what is wrong with it.
  Named read(const std::string& text);

 private:
  const ModelInfo& info_;
  std::map<std::string, std::shared_ptr<const Formula>> defined_;
};

}  // namespace ifc
