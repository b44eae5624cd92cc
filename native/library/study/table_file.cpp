#include "study/table_file.hpp"

#include "base/message.hpp"
#include "ifc/atomic_file.hpp"

namespace ifc::native {

namespace fs = std::filesystem;

std::optional<formats::RunTableSource> find_run_table(const fs::path& dataset) {
  DiskStorage storage(nullptr);
  return formats::find_run_table(storage, entry_of(dataset));
}

TableFile::TableFile(formats::RunTableSource source)
    : source_(std::move(source)), lock_(source_.path) {
  refresh();
}

std::unique_ptr<formats::RunSheet> TableFile::parsed(std::string text) const {
  DiskStorage storage(nullptr);
  return std::make_unique<formats::RunSheet>(storage, path(), source_.options, ModelColumns(),
                                             std::move(text));
}

bool TableFile::refresh() {
  const auto stream = DiskStorage(nullptr).open(path());
  std::string text = formats::read_text(*stream, path());
  mark_ = text.size() < stream->size() ? "\xEF\xBB\xBF" : "";
  if (sheet_ && text == sheet_->sheet.text()) return false;
  sheet_ = parsed(std::move(text));
  return true;
}

void TableFile::save(const TableDraft& draft) {
  std::string text = draft.text();
  if (text == sheet_->sheet.text()) return;
  auto next = formats::at_place("cannot add to " + path(), [&] { return parsed(text); });
  if (next->outline().inputs != sheet_->outline().inputs)
    fail("more rows would change which columns of ", path(),
         " are inputs: list the \"inputs\" in a manifest");
  AtomicFile file(path());
  file.write(mark_ + text);
  file.commit();
  sheet_ = std::move(next);
}

Dataset TableFile::read_result(std::size_t run, const fs::path& file) const {
  DiskStorage storage(nullptr);
  formats::StudyRoles roles;
  Dataset dataset = roles.settle([&] {
    return formats::read_one_run(storage, *sheet_, run, file.string(), source_.options, roles);
  });
  try {
    drop_nonfinite_runs(dataset);
  } catch (const Error& fault) {
    if (std::string_view(fault.what()).find("NaN") == std::string_view::npos) throw;
    fail(file.string(), " holds NaN or Inf");
  }
  return dataset;
}

std::string TableFile::cell_of(const fs::path& file) const {
  if (file.is_absolute()) return file.string();
  return fs::relative(fs::absolute(file).parent_path(), fs::absolute(path()).parent_path())
      .append(file.filename().string())
      .lexically_normal()
      .string();
}

}  // namespace ifc::native
