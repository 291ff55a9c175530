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
  std::optional<Count> most_multiplications{}; // for an LU that is taken only if it is cheap
};

enum class Blame { Preconditioner, Method, SetUp, Cost };

struct Failure {
  Method method;
  Kind kind;
  const char *cause;
  Count iterations = 0;
  double iterations_per_digit = kNever;
  Blame blame = Blame::Preconditioner;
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
    Count cores; // as many as would iterate as fast
  };

  // Forgets every failure if the matrix is now of another kind, and those of setups if its values have a new version.
  void follow(const Traits &matrix, Count version);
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
  Kind first_ = Kind::Auto; // for the matrix that they were met with
  Count version_ = 0;
};

} // namespace slant::automatic
