#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "field_writer.hpp"
#include "ifc/atomic_file.hpp"
#include "ifc/files.hpp"

namespace ifc::command {

/// The files of one command. It keeps an output from replacing an input, so read all the inputs
/// first, and it replaces the outputs only once all are written.
class Session {
 public:
  Dataset read_dataset(const std::string& path, bool drop_nonfinite,
                       const ModelColumns& model = {});
  Dataset read_test_set(const std::string& path, bool drop_nonfinite, const ModelInfo& model);
  Array read_array(const std::string& path);
  Array read_inputs(const std::string& path, const std::vector<InputInfo>& inputs);
  Grid read_mesh(const std::string& path, const Grid& like);
  Model load_model(const std::string& path);

  AtomicFile& create(const std::string& path);
  /// Refuses the name of a data file, which a slip might otherwise replace.
  AtomicFile& create_model(const std::string& path);
  /// An empty path means CSV on standard output.
  FieldWriter open_fields(const std::string& path, const FieldSet& fields);
  void commit();

 private:
  std::vector<std::filesystem::path> inputs_;
  std::vector<std::filesystem::path> outputs_;
  std::deque<AtomicFile> files_;
};

/// Throws an Error if `work` takes more memory than is available.
void require_memory(const std::string& work, double bytes, const std::string& cure);

}  // namespace ifc::command
