#include "subspace.hpp"

#include "objects.hpp"

#include <cmath>
#include <numeric>

namespace {

using Coordinates = Subspace::Coordinates;
using Projection = Subspace::Projection;

PetscScalar Dot(const Coordinates &x, const Coordinates &y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), PetscScalar(0));
}

// As VecMDot(), whose kernel for the GPU takes three times as long on large vectors.
PetscErrorCode MultiDot(Vec x, int count, const Vec y[], PetscScalar dots[]) {
  bool on_gpu;

  PetscFunctionBeginUser;
  PetscCall(IsOnGpu(x, &on_gpu));
  if (!on_gpu) PetscFunctionReturn(VecMDot(x, count, y, dots));
  for (int k = 0; k < count; ++k) PetscCall(VecDotBegin(x, y[k], dots + k));
  for (int k = 0; k < count; ++k) PetscCall(VecDotEnd(x, y[k], dots + k));
  PetscFunctionReturn(kSuccess);
}

Coordinates Multiply(const Projection &H, const Coordinates &x) {
  Coordinates y;
  for (int i = 0; i < Subspace::kCapacity; ++i) y[i] = Dot(H[i], x);
  return y;
}

// H^2, scaled to keep it in range.
Projection Square(const Projection &H) {
  PetscReal size = 0;
  for (const Coordinates &row : H) size += Dot(row, row);
  Projection square{};
  for (int i = 0; i < Subspace::kCapacity; ++i)
    for (int l = 0; l < Subspace::kCapacity; ++l)
      for (int j = 0; j < Subspace::kCapacity; ++j) square[i][j] += H[i][l] * H[l][j] / size;
  return square;
}

// 2^24 power iterations from `start`. Unlike a dense eigensolver, this keeps the start's mixture of modes whose
// eigenvalues are equal, as those of two like cores that do not touch are.
Coordinates DominantEigenvector(Projection H, const Coordinates &start) {
  for (int doubling = 0; doubling < 24; ++doubling) H = Square(H);
  Coordinates y = Multiply(H, start);
  const PetscReal norm = std::sqrt(Dot(y, y));
  for (PetscScalar &entry : y) entry /= norm;
  return y;
}

} // namespace

PetscErrorCode Subspace::Create(const Multigroup &system) {
  PetscFunctionBeginUser;
  system_ = &system;
  for (Pair &pair : pairs_) {
    PetscCall(CreateFlux(system, pair.x.address()));
    PetscCall(CreateFlux(system, pair.Ax.address()));
  }
  PetscCall(CreateFlux(system, work_.address()));
  PetscFunctionReturn(kSuccess);
}

// Gram-Schmidt, a second time if most of the candidate cancels.
PetscErrorCode Subspace::Orthonormalise(bool *is_new) {
  const Pair &pair = candidate();
  PetscReal first_norm, norm;

  PetscFunctionBeginUser;
  PetscCall(VecNorm(pair.Ax, NORM_2, &first_norm));
  norm = first_norm;
  for (int pass = 0; pass < 2 && (pass == 0 || norm < first_norm / 10); ++pass) {
    Coordinates shares{};
    PetscCall(MultiDot(pair.Ax, size_, U_.data(), shares.data()));
    for (PetscScalar &share : shares) share = -share;
    PetscCall(VecMAXPY(pair.Ax, size_, shares.data(), U_.data()));
    PetscCall(VecMAXPY(pair.x, size_, shares.data(), V_.data()));
    PetscCall(VecNorm(pair.Ax, NORM_2, &norm));
  }
  *is_new = norm > 1000 * PETSC_MACHINE_EPSILON * first_norm;
  if (!*is_new) PetscFunctionReturn(kSuccess);
  PetscCall(VecScale(pair.Ax, 1 / norm));
  PetscCall(VecScale(pair.x, 1 / norm));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Subspace::Extend() {
  bool is_new;
  Coordinates column{};

  PetscFunctionBeginUser;
  PetscCall(Orthonormalise(&is_new));
  if (!is_new) PetscFunctionReturn(kSuccess);
  const int last = size_++;
  V_[last] = pairs_[last].x;
  U_[last] = pairs_[last].Ax;
  PetscCall(ApplyFission(*system_, Transposed::No, V_[last], work_));
  PetscCall(MultiDot(work_, size_, U_.data(), column.data()));
  PetscCall(ApplyFission(*system_, Transposed::Yes, U_[last], work_));
  PetscCall(MultiDot(work_, last, V_.data(), H_[last].data()));
  for (int i = 0; i < size_; ++i) H_[i][last] = column[i];
  if (last == 0) best_[0] = 1;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Subspace::Restart(const Pair &best, Pair &previous) {
  PetscFunctionBeginUser;
  size_ = 0;
  H_ = {};
  best_ = {};
  PetscCall(VecCopy(best.x, candidate().x));
  PetscCall(VecCopy(best.Ax, candidate().Ax));
  PetscCall(Extend());
  std::swap(candidate(), previous);
  PetscCall(Extend());
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Subspace::Extract(PetscReal *k, Pair &best) {
  PetscFunctionBeginUser;
  best_ = DominantEigenvector(H_, best_);
  *k = Dot(best_, Multiply(H_, best_));
  PetscCall(Combine(best));
  PetscFunctionReturn(kSuccess);
}

// Schur's deflation, (I - y y') H, keeps H's other eigenvalues.
PetscReal Subspace::SecondEigenvalue() const {
  Projection deflated = H_;
  Coordinates start{};
  for (int j = 0; j < size_; ++j) {
    PetscScalar share = 0;
    for (int i = 0; i < size_; ++i) share += best_[i] * H_[i][j];
    for (int i = 0; i < size_; ++i) deflated[i][j] -= best_[i] * share;
    start[j] = 1;
  }
  const Coordinates y = DominantEigenvector(deflated, start);
  const PetscReal second = Dot(y, Multiply(deflated, y));
  return std::isfinite(second) ? second : 0; // nothing may be left
}

PetscErrorCode Subspace::ExtractResponse(Vec source, Pair &best) {
  std::vector<PetscScalar> entries; // of I - H, by columns
  Coordinates shares{};
  OwnedMat balance;
  OwnedVec b, y;

  PetscFunctionBeginUser;
  for (int j = 0; j < size_; ++j)
    for (int i = 0; i < size_; ++i) entries.push_back((i == j) - H_[i][j]);
  PetscCall(MultiDot(source, size_, U_.data(), shares.data()));
  PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, size_, size_, entries.data(), balance.address()));
  PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size_, shares.data(), b.address()));
  PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size_, best_.data(), y.address()));
  PetscCall(MatLUFactor(balance, nullptr, nullptr, nullptr));
  PetscCall(MatSolve(balance, b, y));
  PetscCall(Combine(best));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Subspace::Combine(Pair &best) {
  PetscFunctionBeginUser;
  PetscCall(VecZeroEntries(best.x));
  PetscCall(VecZeroEntries(best.Ax));
  PetscCall(VecMAXPY(best.x, size_, best_.data(), V_.data()));
  PetscCall(VecMAXPY(best.Ax, size_, best_.data(), U_.data()));
  PetscFunctionReturn(kSuccess);
}
