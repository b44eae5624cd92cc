#pragma once

#include <cstddef>
#include <span>

#include "ifc/simulators.hpp"

namespace ifc::simulators {

/// Throws an Error for a mesh that the solver does not take, or fields past the memory limit.
void check_size(const Task& task, std::size_t runs, std::size_t mesh);

// Each solves one run on an n x n grid, and throws an Error for inputs that have no solution.
// docs/tasks.md defines the problems.
void solve_heat(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_poisson(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_poisson_paper(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_burgers(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_topopt(std::span<const double> x, std::size_t n, std::span<double> field);
void solve_navier_stokes(std::span<const double> x, std::size_t n, std::span<double> field);

}  // namespace ifc::simulators
