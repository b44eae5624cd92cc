#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>

int main(int argc, char* argv[]) {
  // Catch shows ten decimals by default, so an error of 1e-12 and its bound would both read 0.0.
  Catch::StringMaker<double>::precision = 18;
  Catch::StringMaker<float>::precision = 12;
  return Catch::Session().run(argc, argv);
}
