#include "ksp/auto/ladder.hpp"

#include <algorithm>
#include <utility>

namespace slant::automatic {
namespace {

// One to three thousand iterations take as long as so many of LU's multiplications for each entry. With fewer, the
// later rungs would often take longer than LU. Any solve may take the second number.
constexpr Count kMultiplicationsOfIterations = 5000, kFewMultiplications = 200'000'000;
// The same for finding its order.
constexpr Count kMultiplicationsOfOrdering = 500;
constexpr double kMostRows = 0.6;
constexpr int kGraceOfLastIteration = 300;

struct Character {
  Patience patience;
  double cost; // of an iteration, in those of Jacobi
};

// Jacobi's patience ends where multigrid, with its setup, would be quicker.
Character character_of(Kind kind) {
  switch (kind) {
  case Kind::Jacobi: return {{15, 12}, 1};
  case Kind::Lusgs: return {{40, 60}, 2.5};
  case Kind::Parilut: return {{40, 60}, 4};
  case Kind::Stokes: return {{50, 100}, 6};
  case Kind::Lu: return {{10, 20}, 20};
  default: return {{40, 60}, 6};
  }
}

// CG's residual stays level while it finds the modes that multigrid lacks, as in a slender body, and then falls
// quickly. Most of the budget is left for the other rungs.
Patience patience_with(Method method, Kind kind, const Budget &budget) {
  constexpr Count kLongestPlateau = 500;
  Patience patience = character_of(kind).patience;
  if (method == Method::Cg && kind == Kind::Multigrid)
    patience.grace = int(std::clamp<Count>(budget.iterations / 3, patience.grace, kLongestPlateau));
  return patience;
}

struct Rung {
  Kind kind;
  const char *reason;
};

std::vector<Rung> rungs_for(const Traits &matrix) {
  const bool is_wave = matrix.with_negative_mass > kMostRows;
  const bool is_saddle_point = matrix.is_saddle_point() && !is_wave;
  std::vector<Rung> rungs;
  const auto add = [&](bool suits, Kind kind, const char *reason = "") {
    if (suits) rungs.push_back({kind, rungs.empty() ? reason : "the earlier ones failed"});
  };
  add(is_wave, Kind::Parilut, "the rows' sums are those of a wave");
  add(matrix.with_mass > kMostRows && matrix.constraints() == 0, Kind::Jacobi,
      "the rows' sums are a fair share of the diagonal");
  add(is_saddle_point && matrix.has_primal_mass, Kind::Darcy, "it is a saddle point with a mass term");
  add(is_saddle_point, Kind::Stokes, "part of the diagonal is zero or has the other sign");
  add(is_saddle_point && !matrix.has_primal_mass, Kind::Darcy);
  add(matrix.without_diagonal == 0, Kind::Multigrid, "the rows' sums are small");
  add(true, Kind::Parilut, "most of the diagonal is zero");
  add(true, Kind::Lusgs);
  return rungs;
}

} // namespace

void Ladder::follow(const Traits &matrix, Count version) {
  const Kind first = rungs_for(matrix).front().kind;
  const auto is_of_setup = [](const Failure &failure) { return failure.blame == Blame::SetUp; };
  if (std::exchange(first_, first) != first) failures_.clear();
  if (std::exchange(version_, version) != version)
    failures_.erase(std::remove_if(failures_.begin(), failures_.end(), is_of_setup), failures_.end());
}

Count Ladder::failures_of(Kind kind) const {
  return std::count_if(failures_.begin(), failures_.end(), [&](const Failure &failure) {
    return failure.kind == kind && failure.blame != Blame::Method && failure.blame != Blame::Cost;
  });
}

Method Ladder::method_for(const Problem &problem, Kind kind) const {
  const auto has_failed = [&](Method method) {
    return std::any_of(failures_.begin(), failures_.end(), [&](const Failure &failure) {
      return failure.blame == Blame::Method && failure.method == method && failure.kind == kind;
    });
  };
  const auto both = [&](const auto &holds) {
    return problem.of_operator && holds(*problem.of_operator) &&
           (!problem.of_preconditioner || holds(*problem.of_preconditioner));
  };
  const bool is_relaxation = kind == Kind::Jacobi || kind == Kind::Lusgs;
  const bool is_definite = both([](const Traits &matrix) { return matrix.may_be_definite(); });
  const bool is_complex_symmetric =
      both([](const Traits &matrix) { return matrix.is_symmetric && !matrix.is_hermitian; });
  const bool suits_cg = is_relaxation
                            ? is_definite || is_complex_symmetric
                            : is_definite && (kind == Kind::Given ? problem.given_suits_cg : kind == Kind::Multigrid);

  Method method = problem.settings.method;
  if (method != Method::Auto) return has_failed(method) ? Method::Auto : method;
  if (suits_cg && !has_failed(Method::Cg)) return Method::Cg;
  return kind == Kind::Jacobi && problem.of_operator && !has_failed(Method::Bicgstab) ? Method::Bicgstab
                                                                                      : Method::Gmres;
}

// Of those that were only too slow, and only once: the quickest, if it would finish.
const Failure *Ladder::most_promising(const Budget &budget) const {
  const Failure *best = nullptr;
  const auto cost = [](const Failure &failure) {
    return failure.iterations_per_digit * character_of(failure.kind).cost;
  };
  for (const Failure &failure : failures_) {
    if (failures_of(failure.kind) > 1) return nullptr;
    const bool would_finish = failure.iterations_per_digit * budget.digits <= double(budget.iterations);
    if (would_finish && (!best || cost(failure) < cost(*best))) best = &failure;
  }
  return best;
}

std::optional<Choice> Ladder::choose(const Problem &problem, const Budget &budget) const {
  const Kind fixed = problem.settings.kind;
  const auto untried = [&](Kind kind, const char *reason) -> std::optional<Choice> {
    const Method method = method_for(problem, kind);
    if (failures_of(kind) > 0 || method == Method::Auto) return std::nullopt;
    return Choice{method, kind, kind == fixed ? Patience() : patience_with(method, kind, budget), reason};
  };
  if (fixed != Kind::Auto) return untried(fixed, fixed == Kind::Given ? "the program has its own" : "it was asked for");

  const Traits &matrix = *problem.of_preconditioner;
  std::optional<Choice> lu = untried(Kind::Lu, "no iteration converged soon enough");
  const Count affordable = std::max(kFewMultiplications, kMultiplicationsOfIterations * matrix.entries / problem.cores);
  const bool may_be_cheap = lu && kMultiplicationsOfOrdering * matrix.entries <= affordable &&
                            std::none_of(failures_.begin(), failures_.end(),
                                         [](const Failure &failure) { return failure.blame == Blame::Cost; });
  for (const auto &[kind, reason] : rungs_for(matrix)) {
    if (const auto choice = untried(kind, reason)) return choice;
    // Where these two fail, the next is likely to succeed.
    if (may_be_cheap && kind != Kind::Jacobi && kind != Kind::Stokes) return lu->most_multiplications = affordable, lu;
  }
  const Failure *const best = most_promising(budget);
  if (!best) return lu;
  return Choice{best->method,
                best->kind,
                {double(budget.iterations) / budget.digits, kGraceOfLastIteration},
                "it is slow, but the others were slower"};
}

} // namespace slant::automatic
