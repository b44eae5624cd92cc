// libFuzzer's entry points, for the target named IFC_FUZZ_TARGET.

#include <cstdint>
#include <filesystem>
#include <fstream>

#include "ifc/error.hpp"
#include "targets.hpp"

namespace {

ifc::fuzz::Target chosen;

}  // namespace

/// Where the last argument is a corpus folder, writes the seeds into it.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const ifc::fuzz::Target& target : ifc::fuzz::targets()) {
    if (target.name == IFC_FUZZ_TARGET) chosen = target;
  }
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  int count = 0;
  for (const std::string& seed : chosen.seeds()) {
    std::ofstream(corpus / ("seed" + std::to_string(++count)), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen.parse({data, data + size});
  } catch (const ifc::Error&) {
    // A refusal with a message is a right answer.
  }
  return 0;
}
