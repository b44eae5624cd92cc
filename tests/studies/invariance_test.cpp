// The same study, stored in another way, must give about the same error.

#include <algorithm>
#include <catch2/catch.hpp>
#include <cstdio>
#include <numeric>

#include "studies/study.hpp"

namespace ifc::testing {
namespace {

/// `unit` is what one original unit of the output has become.
void check_same_error(const Study& study, double unit = 1) {
  const double ratio = test_error(study).rms / unit / plain_heat_error();
  CHECK(ratio < 1.5);
  CHECK(ratio > 1 / 1.5);
}

Sizes all_rows(const Level& level) {
  Sizes rows(level.runs);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

TEST_CASE("rows and levels may come in any order") {
  Study study = heat_study();
  Random random(5);
  for (Level& level : study.train.levels) {
    Sizes rows = all_rows(level);
    random.shuffle(rows);
    level = with_rows(level, rows);
  }
  std::swap(study.train.levels[0], study.train.levels[2]);
  check_same_error(study);
}

TEST_CASE("each run may be a level entry of its own") {
  Study study = heat_study();
  std::vector<Level> singles;
  for (const Level& level : study.train.levels) {
    for (const std::size_t row : all_rows(level)) singles.push_back(with_rows(level, {row}));
  }
  Random(6).shuffle(singles);
  study.train.levels = singles;
  check_same_error(study);
}

TEST_CASE("shared inputs may be rounded to six digits") {
  Study study = heat_study();
  for (double& x : study.train.levels[1].x) {
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "%.6g", x);
    x = std::strtod(digits.data(), nullptr);
  }
  check_same_error(study);
}

TEST_CASE("inputs and outputs may be in any units") {
  const double unit = GENERATE(1e-12, 1e-45);
  Study study = heat_study();
  for_each_level(study, [&](Level& level) {
    for (std::size_t i = 0; i < level.x.size(); i += 3) {
      level.x[i] *= 1e-9;
      level.x[i + 1] = 2e11 + 1e10 * level.x[i + 1];
    }
    for (double& y : fields_of(level)) y *= unit;
  });
  check_same_error(study, unit);
}

TEST_CASE("levels may be labelled by spacing") {
  Study study = heat_study();
  study.train.fidelity_kind = study.test.fidelity_kind = FidelityKind::spacing;
  for_each_level(study, [](Level& level) { level.label = 2e-6 / level.label; });
  check_same_error(study);
}

TEST_CASE("a float32 field may be 101325 plus a small signal") {
  const auto as_pressure = [](double signal) {
    Study study = heat_study();
    for_each_level(study, [&](Level& level) {
      for (double& y : fields_of(level)) y = 101325 + signal * y;
    });
    for (Level& level : study.train.levels) {
      level.y = std::vector<float>(fields_of(level).begin(), fields_of(level).end());
    }
    return study;
  };
  check_same_error(as_pressure(200), 200);

  // A signal of 20 keeps under four digits. That noise costs accuracy, but the offset adds nothing.
  Study rounded = heat_study();
  for (Level& level : rounded.train.levels) {
    for (double& y : fields_of(level)) y = (static_cast<float>(101325 + 20 * y) - 101325.0) / 20;
  }
  CHECK(test_error(as_pressure(20)).rms / 20 == Approx(test_error(rounded).rms).epsilon(0.1));
}

TEST_CASE("an offset far beyond float precision is kept") {
  Study study = heat_study();
  for_each_level(study, [](Level& level) {
    for (double& y : fields_of(level)) y += 1e9;
  });
  check_same_error(study);
}

TEST_CASE("a constant input changes nothing") {
  Study study = heat_study();
  study.train.inputs.clear();
  study.test.inputs.clear();
  for_each_level(study, [](Level& level) {
    std::vector<double> x;
    for (std::size_t i = 0; i < level.x.size(); ++i) {
      if (i % 3 == 1) x.push_back(0.1);
      x.push_back(level.x[i]);
    }
    level.x = x;
  });
  check_same_error(study);
}

TEST_CASE("the axes of a field may be stored in either order") {
  Study study = heat_study();
  for_each_level(study, [](Level& level) {
    const std::size_t n = level.grid.shape[0];
    for (std::size_t run = 0; run < level.runs; ++run) {
      double* field = &fields_of(level)[run * n * n];
      for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t j = 0; j < i; ++j) std::swap(field[i * n + j], field[j * n + i]);
      }
    }
  });
  check_same_error(study);
}

TEST_CASE("runs may be repeated, exactly or 1e-12 away") {
  const double gap = GENERATE(0.0, 1e-12);
  Study study = heat_study();
  for (Level& level : study.train.levels) {
    Sizes rows = all_rows(level);
    for (std::size_t row = 0; row < level.runs; row += gap == 0 ? 1 : 2) rows.push_back(row);
    const std::size_t originals = level.x.size();
    level = with_rows(level, rows);
    for (std::size_t i = originals; i < level.x.size(); ++i) level.x[i] += gap;
  }
  CAPTURE(gap);
  check_same_error(study);
}

}  // namespace
}  // namespace ifc::testing
