#pragma once
#include <cstdio>
#include <cstdlib>
#ifndef TUNE
#define TUNE(name, value)                                                               \
  ([] {                                                                                 \
    static const double v = std::getenv(name) ? std::atof(std::getenv(name)) : (value); \
    return v;                                                                           \
  }())
#endif
