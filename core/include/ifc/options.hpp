#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ifc/parallel.hpp"

// Each line OPTION(type, name, default, help[, least, most]) is the one declaration of an option.
// It makes the member of the struct, the command's flag, the JSON key, the check of the range and
// the TypeScript type. A type is bool, an unsigned integer, double, an optional one, an enum,
// a list, or a struct
// of switches. LOCAL(member) is for C++ alone, and is not recorded in a model.

// clang-format off
#define IFC_INGREDIENTS(OPTION, LOCAL)                                                             \
  OPTION(bool, neural_ode, true, "The latent neural ODE is blended in where it helps")             \
  OPTION(bool, learned_features, true, "The coarser stage's field and step serve as features")     \
  OPTION(bool, regression, true, "Multiples of them are the prior mean of the next step")          \
  OPTION(bool, carried_error, true, "A stage corrects the coarser one where that was unsure")      \
  OPTION(bool, warped_inputs, true, "Each input bends towards a logarithmic scale")                \
  OPTION(bool, fine_scale, true, "The kernel has a second, shorter length scale")                  \
  OPTION(bool, product_kernel, true, "A kernel with one factor for each input is blended in")      \
  OPTION(bool, size_and_shape, true, "A fit of each run's log size and its shape is blended in")   \
  OPTION(bool, fresh_start, true, "A level ignores the coarser ones where they do not help")       \
  OPTION(bool, parted_outputs, true, "Channels are fitted apart as well as together")              \
  OPTION(bool, failed_runs, true, "Runs that failed are found and left out")                       \
  OPTION(bool, aligned_inputs, true, "An input whose meaning drifts with the mesh is corrected")   \
  OPTION(bool, matched_walls, true, "Between levels, nodes near a wall may be matched by index")   \
  OPTION(bool, fitted_order, true, "The order of convergence is fitted, and not taken to be 2")    \
  OPTION(bool, ridge_kernel, true, "A kernel along learned mixtures of the inputs is tried")       \
  OPTION(bool, derived_channels, true, "A magnitude or von Mises value follows its components")  \
  OPTION(bool, alignment, true, "Features that move are aligned by a warp where that helps")       \
  OPTION(bool, logarithms, true, "Positive values, or a line's axis, may be taken as logarithms")  \
  OPTION(bool, free_signs, true, "Runs whose sign is arbitrary, as a mode's is, are given one sign") \
  OPTION(bool, separate_words, true, "Each word of a category is also fitted on its own")

#define IFC_TRAIN_OPTIONS(OPTION, LOCAL)                                                           \
  OPTION(ModelKind, model, ModelKind::gpode, "The default model, or one of the paper's")           \
  OPTION(std::size_t, rank, 20, "The number of latent functions, K", 1, 512)                       \
  OPTION(std::uint64_t, seed, 0, "Starts the paper's models; the default draws nothing from it")           \
  OPTION(bool, fast, false, "Gives up some accuracy for a much quicker fit")                       \
  OPTION(std::size_t, iterations, 0, "The most optimiser iterations; 0 lets the model choose",     \
         0, kLargestCount)                                                                         \
  /* Lends threads to the fit. It must outlive the Trainer. */                                     \
  LOCAL(Executor* executor = nullptr)                                                              \
  OPTION(Ingredients, ingredients, {}, "Parts of the default model to leave out, for an ablation") \
  OPTION(std::vector<Trust>, trust, {}, "Checks to skip, since the data is as given")

#define IFC_VALIDATE_OPTIONS(OPTION, LOCAL)                                                        \
  /* For every fit. */                                                                             \
  LOCAL(TrainOptions training = {})                                                                \
  OPTION(std::size_t, folds, 10, "The most groups that the finest runs are left out in",           \
         2, kLargestCount)                                                                         \
  /* Without it, the coarser runs and the finest ones are not fitted alone. */                     \
  LOCAL(bool compares = true)

#define IFC_LABEL_OPTIONS(OPTION, LOCAL)                                                           \
  OPTION(std::optional<double>, mesh, {}, "Any mesh, by default the finest; infinity is the limit") \
  OPTION(std::optional<double>, spacing, {}, "For data labelled by spacing; 0 is the limit")       \
  OPTION(std::optional<double>, fidelity, {}, "For data labelled by fidelity")                     \
  OPTION(std::optional<double>, label, {}, "Whichever of those the model was trained with")

#define IFC_FIELD_OPTIONS(OPTION, LOCAL)                                                           \
  OPTION(std::vector<double>, time, {}, "For a transient; by default the finest level's own times") \
  OPTION(bool, derived, false, "Adds each vector's magnitude and each stress's von Mises value")

#define IFC_PREDICT_OPTIONS(OPTION, LOCAL)                                                         \
  IFC_FIELD_OPTIONS(OPTION, LOCAL)                                                                 \
  OPTION(bool, std, false, "Also gives the standard deviation of each value")

#define IFC_DRAW_OPTIONS(OPTION, LOCAL)                                                            \
  OPTION(std::size_t, count, 100, "Draws for each run", 1, kLargestCount)                          \
  OPTION(std::uint64_t, seed, 0, "Chooses the draws")                                              \
  IFC_FIELD_OPTIONS(OPTION, LOCAL)

#define IFC_PACK_OPTIONS(OPTION, LOCAL)                                                            \
  OPTION(double, tolerance, 0.08, "What rounding may add, as a share of the model's own error",    \
         1e-4, 100)                                                                                \
  OPTION(std::vector<std::string>, channels, {}, "The channels to keep; by default all")           \
  OPTION(bool, surface, false, "Keeps only the surface of a solid")

#define IFC_WHERE_OPTION(OPTION)                                                                   \
  OPTION(std::vector<std::string>, where, {},                                                      \
         "Constraints, such as a + b < 1; anywhere lifts those that only follow the runs")

#define IFC_SENSITIVITY_OPTIONS(OPTION, LOCAL)                                                     \
  OPTION(std::string, quantity, "", "Such as max(T); by default the whole field")                  \
  OPTION(std::vector<std::string>, ranges, {},                                                     \
         "Such as a=1..2, b=5+-0.1, c=7+-2%, d=3 or e=steel; other inputs are as in the study")      \
  IFC_WHERE_OPTION(OPTION)                                                                         \
  OPTION(std::size_t, samples, 0, "Each costs inputs + 2 predictions; 0 suits the model's size",   \
         0, 1'000'000)                                                                             \
  OPTION(std::uint64_t, seed, 0, "Chooses the samples")

#define IFC_SPACE_OPTIONS(OPTION)                                                                  \
  OPTION(std::vector<std::string>, ranges, {},                                                     \
         "Such as a=1..2, b=1..1e3 log, fins=2..6 int, wind=0..360 periodic or metal=steel|brass") \
  IFC_WHERE_OPTION(OPTION)                                                                         \
  OPTION(std::vector<double>, mesh, {}, "The meshes to run at")                                    \
  OPTION(std::vector<double>, spacing, {}, "Or their spacings")                                    \
  OPTION(std::vector<double>, fidelity, {}, "Or their fidelities")                                 \
  OPTION(std::vector<double>, costs, {}, "Of one run at each of those, in any unit")

#define IFC_DESIGN_OPTIONS(OPTION, LOCAL)                                                          \
  IFC_SPACE_OPTIONS(OPTION)                                                                        \
  OPTION(double, budget, 0, "The most to spend: in that unit, or else in finest runs", 0, 1e300)   \
  OPTION(std::uint64_t, seed, 0, "Chooses among designs that are about as good")

#define IFC_PLAN_OPTIONS(OPTION, LOCAL)                                                            \
  IFC_DESIGN_OPTIONS(OPTION, LOCAL)                                                                \
  OPTION(std::vector<std::size_t>, runs, {}, "How many at each mesh, in place of a budget")        \
  OPTION(std::size_t, dimensions, 2, "Without costs, a run's cost goes as the mesh to this power", \
         1, 6)

#define IFC_SUGGEST_OPTIONS(OPTION, LOCAL)                                                         \
  IFC_DESIGN_OPTIONS(OPTION, LOCAL)                                                                \
  OPTION(std::size_t, count, 0, "The most runs; by default 5, or all that a budget allows", 0, 500)

#define IFC_RUN_OPTIONS(OPTION, LOCAL)                                                             \
  OPTION(std::string, result, "", "Where each run's file goes, such as runs/{run}.vtu")            \
  OPTION(std::size_t, jobs, 1, "How many runs to make at once", 1, 10'000)                         \
  OPTION(std::optional<double>, target, {},                                                        \
         "Goes on suggesting runs until validation expects this relative error")                   \
  OPTION(std::string, budget, "",                                                                  \
         "Of the whole study: in finest runs, or the sum of the runs' times, such as 8h")          \
  OPTION(bool, retry, false, "Makes the runs that failed again")                                   \
  IFC_SPACE_OPTIONS(OPTION)                                                                        \
  OPTION(std::size_t, threads, 0, "For the fits; 0 is one for each core", 0, 1024)                 \
  /* For every fit. */                                                                             \
  LOCAL(TrainOptions training = {})
// clang-format on

#define IFC_OPTION_MEMBER(Type, name, initial, ...) Type name = initial;
#define IFC_LOCAL_MEMBER(member) member;

namespace ifc {

/// A count that every platform's integers hold, so that any of them reads a recorded option.
inline constexpr std::size_t kLargestCount = 0x7FFF'FFFF;

enum class ModelKind {
  gpode,        ///< The default: staged kernel regression, with a neural ODE where that helps.
  gpode_plain,  ///< IFC-GPODE with network features alone, exactly integrated.
  ode2,         ///< IFC-ODE2 with a tabulated basis flow.
  gpode_svi,    ///< IFC-GPODE by the paper's stochastic variational inference.
};

/// What is to be taken as it is given, unchecked.
enum class Trust {
  units,  ///< Of the inputs, the outputs and the levels' labels.
  axes,   ///< Their order, the domain that they span, and where the values lie on them.
  runs,   ///< Every run is fitted, however it compares with the others.
};

/// The parts of the default model, each of which can be left out to see what it buys.
struct Ingredients {
  IFC_INGREDIENTS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// How a model is fitted.
struct TrainOptions {
  IFC_TRAIN_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// How a dataset is validated.
struct ValidateOptions {
  IFC_VALIDATE_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// How fine a prediction is. At most one of them is given.
struct LabelOptions {
  IFC_LABEL_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// What a predicted field holds.
struct PredictOptions {
  IFC_PREDICT_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// Which fields are drawn from a posterior.
struct DrawOptions {
  IFC_DRAW_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// How a model is made smaller.
struct PackOptions {
  IFC_PACK_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// What to find the Sobol indices of, and over which inputs.
struct SensitivityOptions {
  IFC_SENSITIVITY_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// What a first design must cover, and may cost.
struct PlanOptions {
  IFC_PLAN_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// Which further runs may be chosen. Ranges, meshes and costs default to the study's own.
struct SuggestOptions {
  IFC_SUGGEST_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

/// How a study runs itself. Its suggestions keep to the ranges and meshes that are given.
struct RunOptions {
  IFC_RUN_OPTIONS(IFC_OPTION_MEMBER, IFC_LOCAL_MEMBER)
};

}  // namespace ifc

#undef IFC_OPTION_MEMBER
#undef IFC_LOCAL_MEMBER
