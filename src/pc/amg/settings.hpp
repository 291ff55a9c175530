// What a user chooses about a hierarchy, and what the steps of its setup share.
#pragma once

#include "core/dispatch.hpp"
#include "distributed/ranks.hpp"
#include "pc/phases.hpp"

namespace slant::amg {

inline constexpr int kLargestBlock = kLargestTunedBlock; // also the most modes
inline constexpr int kMostSmoothingSteps = 8;
inline constexpr Index kLargestCoarseSize = 2000;

// Their orders are those of PCSlantAMGCycleType and PCSlantAMGSmootherType.
enum class Cycle { Auto, V, W };
enum class Smoothing { Chebyshev, Lusgs };

struct Settings {
  Real strength = 0.3; // a link is strong from this share of its point's strongest
  Smoothing smoothing = Smoothing::Chebyshev;
  int smoothing_steps = 2;
  Cycle cycle = Cycle::Auto;
  Index coarse_size = 200; // a level of at most so many rows is inverted
  bool tries_boxes = true;
  bool reuses = true; // the transfers, while new values resemble those that they were made for
  Precision precision = Precision::Single;
  int block = 1;
  bool transposes = false; // whether it can apply its transpose too
};

enum class Phase { Links, Boxes, Aggregate, Transfer, Pattern, Galerkin, Pack, Smoother, Invert, Probe, kCount };

// What every step of a setup needs.
struct Context {
  Executor exec;
  Ranks &ranks;
  Settings settings;
  PhaseLog<Phase> log;

  template <class Work>
  auto in_phase(Phase phase, const Work &work) const {
    return run_phase(log, phase, work);
  }
};

} // namespace slant::amg
