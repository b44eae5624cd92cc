#include "progress_bar.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <cstdlib>

namespace ifc::command {

TEST_CASE("a bar goes on being drawn through work that says nothing, and then as it is told") {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0));
  const int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);
  const int kept = dup(STDERR_FILENO);
  dup2(terminal, STDERR_FILENO);
  const auto read_until = [&](std::string_view wanted) {
    std::string drawn;
    for (char byte = 0; !drawn.ends_with(wanted) && read(screen, &byte, 1) == 1;) drawn += byte;
    return drawn;
  };
  std::string silent, later;
  {
    ProgressBar bar("Waiting");
    silent = read_until(" s");
    bar.show(0);
    bar.show(1, 2);
    later = read_until("50%");
  }
  dup2(kept, STDERR_FILENO);
  for (const int file : {kept, terminal, screen}) close(file);
  CHECK_THAT(silent, Catch::StartsWith("\rWaiting  "));
  CHECK_THAT(later, Catch::EndsWith("\rWaiting [############            ]  50%"));
}

}  // namespace ifc::command
