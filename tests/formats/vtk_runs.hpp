#pragma once

#include <numeric>
#include <string>

#include "folder.hpp"
#include "space/quadrature.hpp"
#include "vtk_samples.hpp"

namespace ifc::testing {

inline Dataset read_vtk_run(const std::string& file, const std::string& keys = "") {
  return read_folder({{"dataset.json", "{" + keys + R"("runs": "t.csv"})"},
                      {"t.csv", "a,mesh,file\n1,8,u.vtu\n"},
                      {"u.vtu", file}});
}

inline double first_integral(const Level& level) {
  const Numbers weights = quadrature_weights(level.grid, Centering::node);
  return std::inner_product(weights.begin(), weights.end(), numbers(level.y).begin(), 0.0);
}

inline std::string replaced(std::string text, const std::string& old_part,
                            const std::string& new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

inline std::string square_with(const std::string& data) {
  const std::string plain = square_legacy_files()[0];
  return plain.substr(0, plain.find("POINT_DATA")) + data;
}

inline std::string all_notes(const Dataset& dataset) {
  std::string text;
  for (const std::string& note : dataset.notes) text += note + "\n";
  return text;
}

}  // namespace ifc::testing
