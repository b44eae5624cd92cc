#include "model/timing.hpp"

// The module that every page downloads leaves out what only transients and quantities need.
bool ifc::has_all_features() { return false; }
