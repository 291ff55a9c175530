// A square matrix as the automatic solver knows it: its product, its rows, and the traits that decide the method. All
// that is not const is collective.
#pragma once

#include "distributed/share.hpp"

namespace slant::automatic {

struct Traits {
  Count rows = 0, entries = 0; // on all ranks
  int block = 1;
  int fields = 1; // that multigrid is to keep apart; a divisor of the block size
  bool is_finite = true, has_zero_row = false;
  bool is_symmetric = false, is_hermitian = false; // to half of the digits
  bool annihilates_constants = false;
  bool has_uneven_rows = false; // in size, by many orders of magnitude
  bool is_negative = false;     // most of the diagonal
  bool has_primal_mass = false; // it is a saddle point whose definite block is like a mass matrix
  // Shares of the rows that are coupled to others.
  double without_diagonal = 0, with_opposed_diagonal = 0;
  double with_mass = 0, with_negative_mass = 0; // their sums are a fair share of the diagonal, or those of a wave

  double constraints() const { return without_diagonal + with_opposed_diagonal; }
  bool may_be_definite() const { return is_hermitian && constraints() == 0; }
  bool is_saddle_point() const { return constraints() > 0 && constraints() <= 0.5; }
};

class Analysis {
public:
  // With a block size of 1, it looks for blocks.
  Analysis(const Executor &exec, Ranks &ranks, const Share &matrix, int block);

  // For the same pattern.
  void update(const Share &matrix);
  // For the same values in other arrays.
  void follow(const Share &matrix) { share_ = matrix; }

  const Share &share() const { return share_; }
  ShareOperator &product() { return *product_; }
  const ShareOperator &product() const { return *product_; }
  const RowMeasures &measures() const { return measures_; }
  const Traits &traits() const { return traits_; }

private:
  void find_traits();
  int count_fields();
  bool has_primal_mass(double primal_rows);

  Executor exec_;
  Ranks &ranks_;
  Share share_;
  std::optional<ShareOperator> product_;
  RowMeasures measures_;
  Traits traits_;
};

} // namespace slant::automatic
