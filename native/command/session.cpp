#include "session.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "progress_bar.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {

Dataset Session::read_dataset(const std::string& path, bool drop_nonfinite,
                              const ModelColumns& model) {
  const std::size_t entry = inputs_.size();
  ProgressBar bar("Reading");
  Dataset dataset = ifc::read_dataset(
      path, &inputs_, model, [&](std::size_t done, std::size_t total) { bar.show(done, total); });
  drop_folders_from_sources(dataset, inputs_[entry].string());
  if (drop_nonfinite) {
    for (const std::string& note : drop_nonfinite_runs(dataset)) print_warning(note);
  }
  return dataset;
}

Dataset Session::read_test_set(const std::string& path, bool drop_nonfinite,
                               const ModelInfo& model) {
  return read_dataset(path, drop_nonfinite, columns_of(model));
}

Array Session::read_array(const std::string& path) {
  const ProgressBar bar("Reading");
  return ifc::read_array(path, &inputs_);
}

Array Session::read_inputs(const std::string& path, const std::vector<InputInfo>& inputs) {
  const ProgressBar bar("Reading");
  return ifc::read_inputs(path, inputs, &inputs_);
}

Grid Session::read_mesh(const std::string& path, const Grid& like) {
  const ProgressBar bar("Reading");
  return ifc::read_mesh(path, like, &inputs_);
}

Model Session::load_model(const std::string& path) {
  const ProgressBar bar("Loading");
  inputs_.emplace_back(path);
  return ifc::load_model(path);
}

AtomicFile& Session::create(const std::string& path) {
  std::error_code ignored;
  for (const std::filesystem::path& input : inputs_) {
    if (std::filesystem::equivalent(input, path, ignored)) {
      fail("the output ", path, " would replace the input ", input.string(),
           ": choose another name");
    }
  }
  const auto place = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  if (!place.empty() && std::find(outputs_.begin(), outputs_.end(), place) != outputs_.end()) {
    fail(path, " is named for two outputs: give each a file of its own");
  }
  outputs_.push_back(place);
  return files_.emplace_back(path);
}

AtomicFile& Session::create_model(const std::string& path) {
  AtomicFile& file = create(path);
  check_model_name(path);
  return file;
}

FieldWriter Session::open_fields(const std::string& path, const FieldSet& fields) {
  if (path.empty()) return csv_writer(print, fields);
  return open_field_writer([this](const std::string& own) -> AtomicFile& { return create(own); },
                           path, fields);
}

void Session::commit() {
  const ProgressBar bar("Writing");
  for (AtomicFile& file : files_) file.finish();
  for (AtomicFile& file : files_) file.commit();
}

void require_memory(const std::string& work, double bytes, const std::string& cure) {
  const auto available = static_cast<double>(available_memory());
  if (bytes <= available) return;
  fail(work, " takes about ", size_text(bytes), " of memory, but ", size_text(available),
       " are available: ", cure);
}

}  // namespace ifc::command
