
#include <libdeflate.h>

#include <memory>

#include "base/options.hpp"
#include "commands.hpp"
#include "ifc/pack.hpp"
#include "progress_bar.hpp"
#include "session.hpp"
#include "summaries.hpp"
#include "terminal.hpp"

namespace ifc::command {

std::vector<std::byte> gzipped(std::span<const std::byte> bytes) {
  constexpr int kUsualLevel = 6;
  const ProgressBar bar("Compressing");
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kUsualLevel), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::vector<std::byte> result(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()));
  result.resize(libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(),
                                         result.data(), result.size()));
  return result;
}

void run(const Pack& arguments) {
  PackOptions options;
  set_options(arguments.settings, options);
  Session session;
  const Model model = session.load_model(arguments.model);
  AtomicFile& file = session.create_model(arguments.output);
  const std::vector<std::byte> bytes = finish("Packing", start_packing(model, options));
  file.write(bytes);
  session.commit();
  print(message("Wrote ", arguments.output, ": ", size_text(static_cast<double>(bytes.size())),
                ", and ", size_text(static_cast<double>(gzipped(bytes).size())),
                " from a server that compresses it.\n"));
}

}  // namespace ifc::command
