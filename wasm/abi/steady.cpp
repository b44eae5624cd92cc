#include "model/timing.hpp"

// The module that every page downloads leaves out what only series and quantities need.
bool ifc::has_all_features() { return false; }
