#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "data/match_names.hpp"
#include "formats/arrays.hpp"
#include "ifc/error.hpp"
#include "ifc/formats.hpp"

namespace ifc::testing {

using Numbers = std::vector<double>;
using formats::Shape;

/// Files in memory, by name.
using Folder = std::map<std::string, std::string>;

inline Dataset read_folder(const Folder& folder, const std::string& entry = {},
                           const ModelColumns& model = {}) {
  std::vector<NamedFile> files;
  for (const auto& [name, bytes] : folder) files.push_back({name, std::as_bytes(std::span(bytes))});
  return read_dataset(files, entry, model);
}

/// Run i has the input i, and a mesh that is its number of lines.
inline Dataset read_exports(const std::vector<std::string>& files, const std::string& keys = "",
                            const ModelColumns& model = {}) {
  Folder folder{{"dataset.json", "{" + keys + R"("runs": "t.csv"})"}, {"t.csv", "a,mesh,file\n"}};
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string name = "u" + std::to_string(i);
    folder[name] = files[i];
    folder["t.csv"] += std::to_string(0.5 * static_cast<double>(i)) + "," +
                       std::to_string(std::count(files[i].begin(), files[i].end(), '\n')) + "," +
                       name + "\n";
  }
  return read_folder(folder, {}, model);
}

inline Array read_file(const std::string& name, const std::string& bytes) {
  return read_array(NamedFile{name, std::as_bytes(std::span(bytes))});
}

inline Numbers numbers(const FieldValues& values) { return formats::to_doubles(values); }

/// A .npy file with any header.
template <class Item>
std::string npy_file(const std::string& type, const std::string& shape,
                     const std::vector<Item>& items, const std::string& fortran_order = "False") {
  const std::string dict =
      "{'descr': " + type + ", 'fortran_order': " + fortran_order + ", 'shape': " + shape + ", }\n";
  std::string file = std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(dict.size()) + '\0';
  return file + dict +
         std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item));
}

/// An array of doubles that count from `first`.
inline std::string counting_npy(const Shape& shape, double first = 0) {
  Numbers values(formats::element_count(shape));
  std::iota(values.begin(), values.end(), first);
  return npy_file("'<f8'", formats::shape_text(shape), values);
}

}  // namespace ifc::testing
