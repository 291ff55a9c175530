// The choice of a method: the preconditioners that suit a matrix, from the cheapest to the strongest, less those that
// have failed. docs/slant.md has the table. Every rank makes the same calls, and so the same choices.
#pragma once

#include "ksp/auto/analysis.hpp"
#include "ksp/auto/progress.hpp"
#include "ksp/auto/settings.hpp"

#include <string>

namespace slant::automatic {

struct Choice {
  Method method;
  Kind kind;
  Patience patience;
  const char *reason;
};

struct Failure {
  Method method;
  Kind kind;
  const char *cause;
  Count iterations = 0;
  double iterations_per_digit = kNever;
  bool blames_method = false; // and not the preconditioner
};

// What is left of a solve.
struct Budget {
  Count iterations;
  double digits;
};

class Ladder {
public:
  // The traits are those of the preconditioning matrix, and of the operator. Either may be unknown.
  struct Problem {
    Settings settings;
    const Traits *of_preconditioner, *of_operator;
    bool given_suits_cg;
  };

  // None if nothing is left to try.
  std::optional<Choice> choose(const Problem &problem, const Budget &budget) const;
  void give_up(const Failure &failure) { failures_.push_back(failure); }
  // For a solve that nothing could finish, which says little about the next one.
  void forget_since(std::size_t count) { failures_.resize(count); }

  const std::vector<Failure> &failures() const { return failures_; }

private:
  Count failures_of(Kind kind) const;
  Method method_for(const Problem &problem, Kind kind) const;
  const Failure *most_promising(const Budget &budget) const;

  std::vector<Failure> failures_;
};

} // namespace slant::automatic
