#include "ksp/tgmres/hessenberg.hpp"

#include <petscblaslapack.h>

#include <algorithm>

namespace slant {
namespace {

constexpr PetscReal kRoundingErrors = 32 * PETSC_MACHINE_EPSILON;

PetscReal LargestOf(const PetscScalar values[], int count) {
  PetscReal largest = 0;
  for (int k = 0; k < count; ++k) largest = std::max(largest, PetscAbsScalar(values[k]));
  return largest;
}

} // namespace

PetscScalar *Hessenberg::NextColumn() {
  for (auto *matrix : {&original_, &rotated_}) matrix->resize(Index(0, size_ + 1));
  for (auto *vector : {&cosine_, &sine_, &rhs_, &solution_}) vector->resize(size_ + 2);
  return &original_[Index(0, size_)];
}

void Hessenberg::Start(PetscReal residual_norm) {
  if (size_ >= earlier_size_) {
    original_.swap(earlier_);
    earlier_size_ = size_;
  }
  size_ = 0;
  rhs_.assign(1, start_ = residual_norm);
  scale_ = 0;
}

bool Hessenberg::Append() {
  const int j = size_;
  PetscScalar *const h = &rotated_[Index(0, j)];
  std::copy_n(&original_[Index(0, j)], j + 2, h);
  scale_ = std::max(scale_, LargestOf(h, j + 2));
  for (int i = 0; i < j; ++i) {
    const PetscScalar upper = PetscConj(cosine_[i]) * h[i] + sine_[i] * h[i + 1];
    h[i + 1] = cosine_[i] * h[i + 1] - sine_[i] * h[i];
    h[i] = upper;
  }
  const PetscReal pivot = std::hypot(PetscAbsScalar(h[j]), PetscAbsScalar(h[j + 1]));
  if (pivot == 0) return false;

  const PetscScalar old_residual = rhs_[j];
  cosine_[j] = h[j] / pivot;
  sine_[j] = h[j + 1] / pivot; // real, since h[j + 1] is a norm
  h[j] = pivot;
  rhs_[j + 1] = -sine_[j] * old_residual;
  rhs_[j] = PetscConj(cosine_[j]) * old_residual;
  ++size_;
  // A singular operator shows as coefficients so large that their rounding errors outweigh the residual.
  if (kRoundingErrors * scale_ * LargestOf(Solve(), size_) <= start_) return true;
  rhs_[--size_] = old_residual;
  return false;
}

const PetscScalar *Hessenberg::Solve() {
  std::copy_n(rhs_.begin(), size_, solution_.begin());
  for (int j = size_ - 1; j >= 0; --j) {
    solution_[j] /= rotated_[Index(j, j)];
    for (int i = 0; i < j; ++i) solution_[i] -= rotated_[Index(i, j)] * solution_[j];
  }
  return solution_.data();
}

// The first rows of the longest cycle's matrix, column-major.
std::vector<PetscScalar> Hessenberg::Dense(int rows) const {
  const std::vector<PetscScalar> &packed = size_ >= earlier_size_ ? original_ : earlier_;
  std::vector<PetscScalar> dense(std::size_t(rows) * longest());
  for (int j = 0; j < longest(); ++j)
    std::copy_n(&packed[Index(0, j)], std::min(j + 2, rows), &dense[std::size_t(j) * rows]);
  return dense;
}

// LAPACK's complex routines take one more work array.
#ifdef PETSC_USE_COMPLEX
#define SLANT_IF_COMPLEX(argument) argument,
#else
#define SLANT_IF_COMPLEX(argument)
#endif

PetscErrorCode Hessenberg::ExtremeSingularValues(PetscReal *largest, PetscReal *smallest) const {
  PetscBLASInt rows = longest() + 1, cols = longest(), work_size = 5 * rows, one = 1, info;
  std::vector<PetscScalar> matrix, work;
  std::vector<PetscReal> values; // followed by the real work array

  PetscFunctionBegin;
  *largest = *smallest = 1;
  if (longest() == 0) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(matrix = Dense(rows); work.resize(work_size); values.resize(cols + work_size));
  PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
  LAPACKgesvd_("N", "N", &rows, &cols, matrix.data(), &rows, values.data(), work.data(), &one, work.data(), &one,
               work.data(), &work_size, SLANT_IF_COMPLEX(&values[cols]) & info);
  PetscCall(PetscFPTrapPop());
  PetscCheck(info == 0, PETSC_COMM_SELF, PETSC_ERR_LIB, "LAPACK's gesvd failed with code %d", int(info));
  *largest = values[0];
  *smallest = values[cols - 1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Hessenberg::Eigenvalues(PetscReal real[], PetscReal imaginary[]) const {
  PetscBLASInt n = longest(), work_size = 5 * n, one = 1, info;
  std::vector<PetscScalar> matrix, work, values;
  std::vector<PetscReal> second; // the imaginary parts, or else the real work array
  std::vector<std::pair<PetscReal, PetscReal>> sorted;

  PetscFunctionBegin;
  if (longest() == 0) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(matrix = Dense(n); work.resize(work_size); values.resize(n); second.resize(work_size); sorted.resize(n));
  PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
#ifdef PETSC_USE_COMPLEX
  LAPACKgeev_("N", "N", &n, matrix.data(), &n, values.data(), work.data(), &one, work.data(), &one, work.data(),
              &work_size, second.data(), &info);
  for (int k = 0; k < n; ++k) sorted[k] = {PetscRealPart(values[k]), PetscImaginaryPart(values[k])};
#else
  LAPACKgeev_("N", "N", &n, matrix.data(), &n, values.data(), second.data(), work.data(), &one, work.data(), &one,
              work.data(), &work_size, &info);
  for (int k = 0; k < n; ++k) sorted[k] = {values[k], second[k]};
#endif
  PetscCall(PetscFPTrapPop());
  PetscCheck(info == 0, PETSC_COMM_SELF, PETSC_ERR_LIB, "LAPACK's geev failed with code %d", int(info));
  std::sort(sorted.begin(), sorted.end());
  for (int k = 0; k < n; ++k) std::tie(real[k], imaginary[k]) = sorted[k];
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
