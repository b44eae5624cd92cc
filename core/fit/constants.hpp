#pragma once

#include <cstddef>

// Every statistical constant of the default model. They are the same for all studies, and were
// chosen together on the problems of benchmarks/gauntlet that are not held back. Limits on work and
// memory, and tolerances for rounding, stand beside the code that they bound.
namespace ifc {

// Judging by held-out error

/// A gain is more than chance at this many standard errors. Each fit makes several comparisons.
inline constexpr double kStandardErrors = 3;
/// This share of a mean square error is not worth any time or memory.
inline constexpr double kNegligibleShare = 0.05;
/// A transform must lower the RMS error by this factor. Its own fit saw the held-out runs, and
/// their errors have tails too heavy for a standard error.
inline constexpr double kLeastGain = 1.7;
/// Words share a fit if that lowers the mean square error by this factor. The allowance for
/// optimism overstates the error of a word's few runs.
inline constexpr double kSharingGain = 1.4;
/// Logarithms are tried for values, or an axis, whose ends are this many times apart.
inline constexpr double kLogarithmicSpan = 8;
/// Fewer runs say nothing about the spread of their errors.
inline constexpr std::size_t kMinRuns = 4;
/// Where a scale is estimated from a few runs, what was believed before counts as this many.
inline constexpr double kPriorRuns = 5;
/// A network is tested on one run in this many, which leaves it most to learn from.
inline constexpr std::size_t kRunsPerHeldOut = 5;
/// Stacking deals out this many equal votes. Finer weights follow the noise in the errors, and each
/// member costs time in every prediction.
inline constexpr std::size_t kStackingVotes = 5;
/// A kernel with more parameters than the RBF's needs this many runs for each, or it memorises
/// them.
inline constexpr double kRunsPerParameter = 1.5;
/// Ridge kernels gain only where the coarsest stage leaves this share of the fields' variance,
inline constexpr double kRidgeShare = 2e-4;
/// transforms only where all the stages leave this,
inline constexpr double kTransformShare = 6e-4;
/// and networks, which cost far more, only where it still leaves this.
inline constexpr double kNetworkShare = 2e-3;

// The prior of a regression. It is normal in the logarithms, and a spread is a standard deviation.

/// The sum of the inputs' rates: a typical function bends about once across the design.
inline constexpr double kTotalRate = 1.5;
/// Of an input's rate and its factor's weights, and again of the mean of those over the inputs.
inline constexpr double kKernelSpread = 2.5;
/// Of an input warp. At this much, the middle of the range moves by an eighth.
inline constexpr double kWarpSpread = 1;
/// Of a ridge's weight on one input. Weights act by their squares, so small ones cost nothing.
inline constexpr double kRidgeSpread = 0.3;
/// A finer stage keeps this share of those spreads, about what the coarser one learned.
inline constexpr double kInheritedSpread = 0.4;
/// The log share of the variance that any one term has, in the kernel or in an input's factor.
inline constexpr double kLogTermShare = -2;
/// The same for noise: solvers are mostly deterministic.
inline constexpr double kLogNoiseShare = -14;
/// Of those shares. It is wide, since a few runs often do tell the terms apart.
inline constexpr double kTermSpread = 5;
/// The variance of an unknown offset, over that of the runs about their mean.
inline constexpr double kOffsetVariance = 10;
/// A design cannot show a length scale under this many of its widest gaps.
inline constexpr double kLengthInGaps = 2;
/// A warp's range passes the runs' by this share, so that it cannot set one run apart.
inline constexpr double kWarpMargin = 0.1;
/// What a word of a category adds to its scaled column. The column then spreads like any other.
inline constexpr double kWordGain = 0.6;
/// At this, nothing is left of the correlation between two words.
inline constexpr double kMaxWordLogRate = 3;
/// A node counts by its variance plus this share of the mean one, so that quiet nodes are not
/// noise.
inline constexpr double kVarianceFloor = 0.3;

// The band

/// Errors over posterior variances. It pays for fitted priors and heavy tails, for 95% coverage.
inline constexpr double kBandGain = 1.9;
/// The same for a stage's errors at a finer run's new inputs, which are often at the edges.
inline constexpr double kUnpairedGain = 3;
/// Errors follow this power of the posterior variance: a kernel is less right about where than it
/// believes.
inline constexpr double kVarianceExponent = 0.5;
/// The share of the errors' covariance that follows the fields' own, since a few errors do not show
/// every place where one can arise.
inline constexpr double kFieldShare = 0.1;

/// A band that held-out runs exceed by at most this factor, in the square, still shows where the
/// errors are large, once it is scaled to them.
inline constexpr double kTrustedMiss = 4;

/// The band widens near a run that the fit misses by this many deviations.
inline constexpr double kMissedDeviations = 2.5;
/// And by more than this share of the variance of the runs.
inline constexpr double kRoundingSquare = 1e-6;

// Between and beyond the levels

/// Two levels cannot show an order. If the truth is lower, this one still moves the right way.
inline constexpr double kAssumedOrder = 2;
/// Levels converge regularly if the step before foretells all but this share of a step's square.
inline constexpr double kIrregularShare = 0.25;
/// Schemes have whole orders, and the error's next term moves a fitted one by about this.
inline constexpr double kOrderShift = 0.35;

// Alignment. Lengths are shares of the domain, and weights are beside the logarithm of the misfit.

/// Of the maps' mean square: on the boundary, across it; of their values and slopes; and of their
/// curvature, on a line and otherwise. Under a blur b, that last weight is raised by this times
/// b^2.
inline constexpr double kWallWeight = 6, kMotionWeight = 0.3;
inline constexpr double kLineBending = 3e-3, kBending = 0.15, kBendingInBlur = 800;
/// Of the first of those for the change from level to level, before it is squared again. Otherwise
/// the few fine runs could drift to where no coarse run sees them.
inline constexpr double kLevelWallWeight = 25;
/// Of the maps' neo-Hookean energy.
inline constexpr double kStrainWeight = 0.7;
/// What each independent motion costs, for each factor of e in its square.
inline constexpr double kMotionPrice = 0.1;
/// Between how the maps of two words of a category follow the other inputs.
inline constexpr double kWordCorrelation = 0.75;
/// A blurred field is compared less its blur over this many times the width, which is background.
inline constexpr double kBackgroundBlur = 3;
/// An edge's value holds for this share of the distance over which the field changes by as much as
/// the runs differ.
inline constexpr double kEdgeReach = 0.08;
/// An error of a logarithm counts by this power of the value, and at least by this share of the
/// most.
inline constexpr double kMagnitudePower = 0.7, kLeastImportance = 0.02;

// A warp of time. Shifts are shares of the span, and weights are beside the logarithm of the
// misfit.

/// Of the shifts' mean square, and of their curvature's.
inline constexpr double kShiftWeight = 1e-2, kClockBending = 1e-3;
/// A phase advances at least at this rate.
inline constexpr double kSlowestClock = 0.1;
/// Where runs are continued, a level's step has an offset with this share of its variance.
inline constexpr double kStepOffsetShare = 0.1;

// Outliers

/// An outlier's error is this many times the worst of the others'. Real tails have no such gap.
inline constexpr double kOutlierRatio = 6;
/// In a finer tier, it is also this many times as far above the median as the coarsest's worst is.
inline constexpr double kTailShare = 4;
/// An error below this share of the runs' spread is a solver's tolerance, however exact the rest.
inline constexpr double kMaterialShare = 0.01;
/// So is one below this share of the step from the coarser mesh.
inline constexpr double kStepShare = 0.5;
/// At most one run in this many is an outlier, unless they are absurd or zero. More are a regime.
inline constexpr std::size_t kRunsPerOutlier = 4;
/// Outliers are a regime if failures would lie so close together with at most this chance.
inline constexpr double kRegimeChance = 0.05;
/// A run is at the edge of the design if it leads in this many times its share of the directions.
inline constexpr double kEdgeShare = 1;
/// A regime that the other runs contradict could reach only this share of the way to them.
inline constexpr double kContradictedReach = 0.05;
/// A regime that one run shows is likelier than a failure if it changes the size by such a factor.
inline constexpr double kLeastRegime = 2, kLargestRegime = 20;
/// Values this many times apart are not of one kind: no resonance, and no neighbouring nodes.
inline constexpr double kAbsurdRatio = 30;
/// A value is absurd at this many times the others and their inverses, unless runs bear it out;
inline constexpr double kAbsurdLeap = 1e6;
/// and above this, even then: it is a solver's mark for no value.
inline constexpr double kLargestReal = 1e20;

}  // namespace ifc
