// The preconditioners that the automatic solver builds, behind one interface. All that is not const is collective.
#pragma once

#include "ksp/auto/ladder.hpp"
#include "pc/amg/modes.hpp"

#include <string>

namespace slant::automatic {

class OwnPreconditioner {
public:
  virtual ~OwnPreconditioner() = default;

  // For the pattern that it was made for. Returns what went wrong on this rank, or null.
  virtual const char *update(const Analysis &matrix) = 0;
  // r may be z.
  virtual void apply(const Scalar *r, Scalar *z) = 0;
  // If it is a diagonal matrix, which the solvers apply in passing.
  virtual std::optional<Weights> as_weights() const { return std::nullopt; }
  virtual double flops() const { return 0; }
  virtual std::string describe() const { return {}; }
};

// The modes must outlive it.
std::unique_ptr<OwnPreconditioner> make_preconditioner(const Choice &choice, const Executor &exec, Ranks &ranks,
                                                       const Analysis &matrix, const amg::Modes &modes);

} // namespace slant::automatic
