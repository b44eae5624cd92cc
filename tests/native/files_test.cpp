#include "ifc/files.hpp"

#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <iterator>

#include "../../native/library/memory.hpp"
#include "ifc/atomic_file.hpp"

namespace ifc::testing {
namespace {

namespace fs = std::filesystem;

struct Scratch {
  fs::path folder = fs::temp_directory_path() / ("ifc-test-" + std::to_string(getpid()));
  fs::path file = folder / "file";

  Scratch() {
    fs::create_directories(folder);
    std::ofstream(file) << "earlier";
  }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  [[nodiscard]] std::string contents() const {
    std::ifstream stream(file);
    return {std::istreambuf_iterator<char>(stream), {}};
  }
  [[nodiscard]] auto count() const { return std::distance(fs::directory_iterator(folder), {}); }
};

}  // namespace

TEST_CASE_METHOD(Scratch, "A file is replaced only by a commit") {
  {
    AtomicFile abandoned(file);
    abandoned.write("later");
    abandoned.finish();
  }
  CHECK(contents() == "earlier");
  CHECK(count() == 1);

  AtomicFile interrupted(file);
  remove_unfinished_files();
  CHECK(count() == 1);

  AtomicFile committed(file);
  committed.write("later");
  committed.commit();
  CHECK(contents() == "later");
  CHECK(count() == 1);
}

TEST_CASE_METHOD(Scratch, "Replacing a file keeps its permissions and the links to it") {
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, own);
  fs::create_symlink(file, folder / "link");
  AtomicFile output(folder / "link");
  output.write("later");
  output.commit();
  CHECK(contents() == "later");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(file).permissions() == own);
}

TEST_CASE_METHOD(Scratch, "A place that cannot be written is refused on opening") {
  CHECK_THROWS_WITH(AtomicFile(folder / "none" / "a"), Catch::Contains("folder does not exist"));
  CHECK_THROWS_WITH(AtomicFile(folder), Catch::Contains("cannot write"));
}

TEST_CASE_METHOD(Scratch, "A written dataset reads back") {
  Dataset dataset{.fidelity_kind = FidelityKind::spacing,
                  .centering = Centering::cell,
                  .inputs = {"a"},
                  .channels = {"u", "v"}};
  dataset.levels.push_back({0.5, 1, {7}, std::vector<float>{1, 2, 3, 4}, {{2}, {0, 0, 1, 1}}});
  dataset.levels.push_back({0.5, 1, {8}, std::vector<double>{5, 6, 7, 8}, {{1, 2}}});
  dataset.levels.back().grid.extent = {0, 1, 2, 5};
  dataset.levels.back().grid.axis_names = {"r", "z"};
  dataset.levels.back().grid.axis_units = {"mm", ""};
  dataset.levels.front().grid.cells.add(CellType::line, std::array{0U, 1U});
  Dataset polygonal = dataset;
  polygonal.levels.back().y = std::vector<double>(6);
  polygonal.levels.back().grid = {{3}, {0, 0, 1, 0, 0, 1}, {{CellType::polygon}, {0, 1, 2}, {3}}};
  CHECK_THROWS_WITH(write_dataset(polygonal, folder / "named.json"),
                    Catch::Contains("use VTK files"));
  CHECK_FALSE(std::filesystem::exists(folder / "named.json"));

  write_dataset(dataset, folder / "dataset.json");

  std::vector<fs::path> sources;
  const Dataset copy = read_dataset(folder, &sources);
  CHECK(sources.size() == 7);
  CHECK(copy.inputs == dataset.inputs);
  CHECK(copy.channels == dataset.channels);
  CHECK(copy.centering == dataset.centering);
  CHECK(copy.fidelity_kind == dataset.fidelity_kind);
  for (std::size_t i = 0; i < 2; ++i) {
    CHECK(copy.levels.at(i).x == dataset.levels[i].x);
    CHECK(copy.levels[i].y == dataset.levels[i].y);
    CHECK(copy.levels[i].grid == dataset.levels[i].grid);
  }
}

TEST_CASE_METHOD(Scratch, "A missing file is named, with the one that was probably meant") {
  CHECK_THROWS_WITH(read_array(folder / "FILE.npy"), Catch::Contains("there is no file"));
  std::ofstream(folder / "x.csv.txt") << "1\n";
  CHECK_THROWS_WITH(read_array(folder / "x.csv"), Catch::Contains("Did you mean \"x.csv.txt\""));
}

TEST_CASE_METHOD(Scratch, "A link that leads nowhere yet is written through") {
  fs::remove(file);
  fs::create_symlink("file", folder / "inner");
  fs::create_symlink("inner", folder / "outer");
  AtomicFile output(folder / "outer");
  output.write("later");
  output.commit();
  CHECK(contents() == "later");
  CHECK(fs::is_symlink(folder / "outer"));
}

TEST_CASE_METHOD(Scratch, "A file that is mounted on its own is written through") {
  constexpr int kNoMounts = 77;
  const fs::path mounted = folder / "mounted";
  std::ofstream(mounted) << "covered";
  // The mount lasts only as long as the child's own namespace.
  if (fork() == 0) {
    if (unshare(CLONE_NEWNS) != 0 ||
        mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount(file.c_str(), mounted.c_str(), nullptr, MS_BIND, nullptr) != 0) {
      _exit(kNoMounts);
    }
    try {
      AtomicFile output(mounted);
      output.write("later");
      output.commit();
    } catch (const std::exception&) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  wait(&status);
  if (WEXITSTATUS(status) == kNoMounts) {
    WARN("skipped: this user cannot mount files");
    return;
  }
  CHECK(contents() == "later");
  CHECK(count() == 2);
}

TEST_CASE_METHOD(Scratch, "The memory limit of a control group of either version is honoured") {
  const bool is_unified = GENERATE(false, true);
  const fs::path job = folder / (is_unified ? "slurm/job" : "memory/slurm/job");
  fs::create_directories(job / "step");
  std::ofstream(file) << (is_unified ? "0::/slurm/job/step\n"
                                     : "5:cpu:/other\n4:memory:/slurm/job/step\n0::/\n");
  CHECK(native::control_group_room(file, folder) == SIZE_MAX);
  std::ofstream(job / (is_unified ? "memory.max" : "memory.limit_in_bytes")) << "5000\n";
  std::ofstream(job / "memory.stat") << "cache 900\n"
                                     << (is_unified ? "anon" : "total_rss") << " 2000\n";
  CHECK(native::control_group_room(file, folder) == 3000);
}

}  // namespace ifc::testing
