#include "pc/lusgs/stability.hpp"

#include "core/reduce.hpp"
#include "core/vectors.hpp"
#include "pc/sweep/plan.hpp"
#include "sparse/rows.hpp"

namespace slant {

bool is_diagonally_dominant(const Executor &exec, const Csr &matrix, const Real *outside) {
  constexpr Real kRounding = 1 + 64 * std::numeric_limits<Real>::epsilon();
  auto exceptions = Buffer<int>::zeros(exec, 1);
  int *const found = exceptions.data();
  for_each_team(
      exec, matrix.rows, team_size_for(matrix.entries / 2, matrix.rows), SLANT_LAMBDA(Count i, Team team) {
        Real excess = outside && team.lane == 0 ? outside[i] : 0;
        team.share(matrix.row(i), [&](CsrIndex k) {
          excess += magnitude(matrix.value[k]) * (matrix.column[k] == i ? -kRounding : 1);
        });
        if (!(team.sum(excess) <= 0) && team.lane == 0 && !*found) *found = 1;
      });
  return !fetch(exec, found);
}

Real amplification(const Executor &exec, const Csr &matrix, Triangles &triangles) {
  Buffer<Scalar> swept(exec, matrix.rows), divided(exec, matrix.rows);
  fill_with_noise(exec, matrix.rows, 0, swept.data());
  make_operator(exec, matrix, kBorrowedCsr)->apply({swept.data(), nullptr, divided.data()});
  triangles.apply(divided.data(), swept.data());
  triangles.divide_by_pivots(Operation::Plain, divided.data());
  const Real by_jacobi = largest_magnitude(exec, matrix.rows, divided.data());
  return by_jacobi > 0 ? largest_magnitude(exec, matrix.rows, swept.data()) / by_jacobi : 1;
}

} // namespace slant
