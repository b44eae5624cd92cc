// Reads one VTK file as a run table would, with all its values, for large.py to time.

#include <cstdio>

#include "ifc/error.hpp"
#include "ifc/files.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  try {
    std::printf("%zu nodes\n", ifc::read_mesh(argv[1]).nodes());
  } catch (const ifc::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
