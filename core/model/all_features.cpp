#include "model/timing.hpp"

// This has a file of its own, so that a program's own definition can take its place.
bool ifc::has_all_features() { return true; }
