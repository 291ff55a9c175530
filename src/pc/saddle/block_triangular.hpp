// A preconditioner for saddle points, with the blocks of partition.hpp:
//
//   p = S^-1 r_p,   u = K^-1 (r_u - G p),
//
// where K^-1 is a cycle of multigrid and S stands for the Schur complement. With both exact, GMRES takes two steps:
// Murphy, Golub and Wathen, SIAM J. Sci. Comput. 21(6), 2000. All of it is collective.
#pragma once

#include "pc/amg/hierarchy.hpp"
#include "pc/saddle/partition.hpp"

namespace slant::saddle {

// For Stokes flow the Schur complement is like a mass matrix over the viscosity, and so is its diagonal. Where K is
// like a mass matrix, as in Darcy flow or a short time step, it is like a Laplacian.
enum class Schur { Diagonal, Multigrid };

class BlockTriangular {
public:
  // The modes are of the whole matrix, and must outlive this. The context's block size is not used.
  BlockTriangular(amg::Context context, Schur schur, const amg::Modes &modes);

  // For the same pattern. Most of the diagonal has the given sign. Returns whether that went well on this rank.
  bool update(const Share &matrix, const RowMeasures &rows, bool is_negative);
  // r may be z.
  void apply(const Scalar *r, Scalar *z);

  const amg::Hierarchy &primal() const { return *primal_; }

private:
  amg::Context context_;
  Schur schur_;
  const amg::Modes &modes_;
  Buffer<Index> marks_, primal_rows_, constraint_rows_;
  std::optional<amg::Hierarchy> primal_, of_schur_;
  std::optional<ShareOperator> gradient_;
  Buffer<Scalar> inverse_schur_, primal_rhs_, primal_solution_, multipliers_;
};

} // namespace slant::saddle
