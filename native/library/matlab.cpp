#include "base/message.hpp"
#include "base/text.hpp"
#include "disk_storage.hpp"

#ifdef IFC_MATIO_LIBRARY

#include <dlfcn.h>
#include <matio.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <fstream>
#include <mutex>

#include "formats/arrays.hpp"

namespace ifc::native {
namespace {

/// matio brings HDF5 and some thirty more shared libraries, which take longer to load than a small
/// fit takes to run. So it is loaded when the first MATLAB file is read.
class Matio {
  template <class Function>
  Function* find(const char* name) const {
    void* address = library_ == nullptr ? nullptr : dlsym(library_, name);
    if (address == nullptr) {
      fail("cannot load ", IFC_MATIO_LIBRARY, ", which reads MATLAB files: install matio, or ",
           "save the arrays as .npy");
    }
    return reinterpret_cast<Function*>(address);
  }

  void* library_ = dlopen(IFC_MATIO_LIBRARY, RTLD_LAZY);

 public:
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define IFC_IMPORT(name) decltype(::name)* name = find<decltype(::name)>(#name)
  IFC_IMPORT(Mat_LogInitFunc);
  IFC_IMPORT(Mat_Open);
  IFC_IMPORT(Mat_Close);
  IFC_IMPORT(Mat_GetVersion);
  IFC_IMPORT(Mat_GetDir);
  IFC_IMPORT(Mat_VarReadInfo);
  IFC_IMPORT(Mat_VarRead);
  IFC_IMPORT(Mat_VarFree);
  IFC_IMPORT(Mat_VarGetCell);
  IFC_IMPORT(Mat_VarGetStructFieldByName);
#undef IFC_IMPORT
};

// matio tells of a damaged file through its log, and then carries on.
bool matio_complained = false;

void note_matio_complaint(int level, char* /*text*/) {
  if (level <= MATIO_LOG_LEVEL_WARNING) matio_complained = true;
}

/// matio makes up the missing end of a v5 file, so see that its variables end where it does.
bool is_whole_v5_file(const std::string& path) {
  constexpr std::streamoff kHeaderBytes = 128;
  const auto size = static_cast<std::streamoff>(std::filesystem::file_size(path));
  std::ifstream file(path, std::ios::binary);
  const bool big_endian = file.seekg(kHeaderBytes - 2).get() == 'M';
  std::streamoff end = kHeaderBytes;
  // Each variable starts with four bytes of type and four of length.
  for (std::array<char, 4> length{}; file.seekg(end + 4).read(length.data(), length.size());) {
    if (big_endian) std::reverse(length.begin(), length.end());
    end += 8 + std::streamoff{std::bit_cast<std::uint32_t>(length)};
  }
  return end == size;
}

std::vector<std::string> variable_names(const Matio& matio, mat_t* file) {
  std::size_t count = 0;
  char* const* names = matio.Mat_GetDir(file, &count);
  std::vector<std::string> result;
  for (std::size_t i = 0; names != nullptr && i < count; ++i) {
    if (names[i] != nullptr && names[i][0] != '\0') result.emplace_back(names[i]);
  }
  return result;
}

std::size_t matlab_count(const matvar_t& value) {
  if (value.dims == nullptr) return 0;
  return formats::element_count({value.dims, static_cast<std::size_t>(value.rank)});
}

/// Follows steps such as ".fields", "{2}" and "(2).u".
matvar_t* descend(const Matio& matio, matvar_t* value, std::string_view steps,
                  const std::string& source) {
  std::size_t element = 0;
  while (!steps.empty()) {
    const std::size_t end = std::min(steps.find_first_of(".{(", 1), steps.size());
    const std::string step(steps.substr(0, end));
    steps.remove_prefix(end);
    std::size_t number = 0;
    std::from_chars(step.data() + 1, step.data() + step.size(), number);
    const bool in_range = number >= 1 && number <= matlab_count(*value);
    const bool is_struct = value->class_type == MAT_C_STRUCT;
    if (is_struct && in_range && step == message("(", number, ")") && steps.starts_with('.')) {
      element = number;
      continue;
    }
    if (is_struct && step[0] == '.' && (element > 0 || matlab_count(*value) == 1)) {
      value = matio.Mat_VarGetStructFieldByName(value, &step[1], element > 0 ? element - 1 : 0);
    } else if (value->class_type == MAT_C_CELL && in_range && step == message("{", number, "}")) {
      value = matio.Mat_VarGetCell(value, static_cast<int>(number - 1));
    } else {
      value = nullptr;
    }
    if (value == nullptr) {
      fail(source, " has no part ", in_quotes(step),
           ": write s.field, s(2).field or c{2}, counting from 1");
    }
    element = 0;
  }
  return value;
}

template <class Stored, class Real = double>
FieldValues matlab_values(const matvar_t& value, const void* data, const std::string& source) {
  const std::size_t count = matlab_count(value);
  if (data == nullptr || count > value.nbytes / sizeof(Stored)) fail(source, " is damaged");
  const auto* items = static_cast<const Stored*>(data);
  return std::vector<Real>(items, items + count);
}

/// `data` holds the values, or one part of them if they are complex.
FieldValues matlab_numbers(const matvar_t& value, const void* data, const std::string& source) {
  if (matlab_count(value) == 0) fail(source, " is empty");
  switch (value.class_type) {
    case MAT_C_DOUBLE:
      return matlab_values<double>(value, data, source);
    case MAT_C_SINGLE:
      return matlab_values<float, float>(value, data, source);
    case MAT_C_INT8:
      return matlab_values<std::int8_t>(value, data, source);
    case MAT_C_UINT8:
      return matlab_values<std::uint8_t>(value, data, source);
    case MAT_C_INT16:
      return matlab_values<std::int16_t>(value, data, source);
    case MAT_C_UINT16:
      return matlab_values<std::uint16_t>(value, data, source);
    case MAT_C_INT32:
      return matlab_values<std::int32_t>(value, data, source);
    case MAT_C_UINT32:
      return matlab_values<std::uint32_t>(value, data, source);
    case MAT_C_INT64:
      return matlab_values<std::int64_t>(value, data, source);
    case MAT_C_UINT64:
      return matlab_values<std::uint64_t>(value, data, source);
    case MAT_C_CELL:
      fail(source, " is a cell array: name one cell, as in ", source, "{1}");
    case MAT_C_STRUCT:
      fail(source, " is a struct: name one field, as in ", source, ".u");
    case MAT_C_SPARSE:
      fail(source, " is sparse: save full(a)");
    default:
      fail(source, " is not a numeric array: save double(a), or table2array(t)");
  }
}

}  // namespace

Array DiskStorage::read_matlab(const std::string& path, const std::string& variable) {
  open(path);
  static std::mutex hdf5_is_not_thread_safe;
  const std::lock_guard lock(hdf5_is_not_thread_safe);
  static const Matio matio;
  matio.Mat_LogInitFunc("ifc", note_matio_complaint);
  matio_complained = false;
  const auto require_intact = [&](bool intact) {
    if (intact && !matio_complained) return;
    fail(path, " is damaged, cut short or of an old format: save it again with -v7 or -v7.3");
  };

  const std::unique_ptr<mat_t, int (*)(mat_t*)> file(matio.Mat_Open(path.c_str(), MAT_ACC_RDONLY),
                                                     matio.Mat_Close);
  require_intact(file != nullptr);
  const mat_ft version = matio.Mat_GetVersion(file.get());
  require_intact(version == MAT_FT_MAT73 || (version == MAT_FT_MAT5 && is_whole_v5_file(path)));
  const std::vector<std::string> names = variable_names(matio, file.get());
  const std::string reference = variable.empty() && names.size() == 1 ? names[0] : variable;
  const std::string name = reference.substr(0, reference.find_first_of(".{("));
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    require_intact(!names.empty());
    fail(path, name.empty() ? "" : " has no variable " + in_quotes(name) + "; it", " holds ",
         listed(names), ": name one, as in ", path, ":", names[0]);
  }

  // matio's complaints about other variables, such as objects, are no matter.
  matio_complained = false;
  Array array{.source = message(path, ":", reference), .format = ArrayFormat::matlab};
  const std::string_view steps = std::string_view(reference).substr(name.size());
  std::unique_ptr<matvar_t, void (*)(matvar_t*)> root(
      matio.Mat_VarReadInfo(file.get(), name.c_str()), matio.Mat_VarFree);
  require_intact(root != nullptr);
  const std::uint64_t bytes = std::min<std::uint64_t>(matlab_count(*root), UINT64_MAX / 32) *
                              (root->class_type == MAT_C_SINGLE ? 4 : 8) *
                              (root->isComplex != 0 ? 2 : 1);
  check_file_size(array.source, bytes);
  check_memory_to_read(array.source, 2 * bytes);

  root.reset(matio.Mat_VarRead(file.get(), name.c_str()));
  require_intact(root != nullptr);
  const matvar_t& value = *descend(matio, root.get(), steps, array.source);
  const bool has_parts = value.isComplex != 0 && value.data != nullptr &&
                         value.class_type >= MAT_C_DOUBLE && value.class_type <= MAT_C_UINT64;
  const auto* parts = static_cast<const mat_complex_split_t*>(value.data);
  array.values = matlab_numbers(value, has_parts ? parts->Re : value.data, array.source);
  if (has_parts) array.imaginary = matlab_numbers(value, parts->Im, array.source);
  array.shape.assign(value.dims, value.dims + value.rank);
  root.reset();
  formats::from_column_major(array);
  return array;
}

}  // namespace ifc::native

#else

namespace ifc::native {

Array DiskStorage::read_matlab(const std::string& path, const std::string&) {
  open(path);
  fail("this build cannot read ", path, ": install matio (libmatio-dev) and build again");
}

}  // namespace ifc::native

#endif
