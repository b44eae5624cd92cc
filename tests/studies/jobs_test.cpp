#include <catch2/catch.hpp>

#include "formulas.hpp"
#include "ifc/design.hpp"
#include "ifc/pack.hpp"
#include "ifc/sensitivity.hpp"

namespace ifc::testing {
namespace {

/// Returns the largest share of the work that one step took.
template <class Result>
double longest_step(const JobOf<Result>& job) {
  double last = job->fraction();
  double longest = 0;
  CHECK(last == 0);
  for (bool more = true; more; last = job->fraction()) {
    more = job->step();
    REQUIRE(job->fraction() >= last);
    longest = std::max(longest, job->fraction() - last);
  }
  CHECK(last == 1);
  CHECK_FALSE(job->step());
  return longest;
}

}  // namespace

TEST_CASE("Long analyses go from none to all of their work in short steps") {
  const Study study = random_study(smooth_line);
  const Model model = train(study.train, {.fast = true});
  CHECK(longest_step(start_sensitivity(model, {.samples = 1024})) < 0.1);
  CHECK(longest_step(start_sensitivity(model, {.quantity = "max()", .samples = 1024})) < 0.1);
  CHECK(longest_step(start_evaluation(model, study.train)) < 0.1);
  CHECK(longest_step(start_suggesting(model, study.train, {.count = 12})) < 0.1);
  CHECK(longest_step(start_packing(model)) < 0.4);
}

}  // namespace ifc::testing
