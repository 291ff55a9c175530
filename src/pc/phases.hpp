// How a setup reports its phases, so that the glue can log them.
#pragma once

#include <functional>

namespace slant {

// Told when each phase begins and ends. Phases do not nest.
template <class Phase>
using PhaseLog = std::function<void(Phase, bool begins)>;

// Returns work(). The phase ends even if that throws.
template <class Phase, class Work>
auto run_phase(const PhaseLog<Phase> &log, Phase phase, const Work &work) {
  struct Scope {
    const PhaseLog<Phase> &log;
    Phase phase;
    ~Scope() { log(phase, false); }
  };
  log(phase, true);
  const Scope scope{log, phase};
  return work();
}

} // namespace slant
