#include "ksp/tgmres/arnoldi.hpp"

#include "glue/location.hpp"
#include "glue/log.hpp"

#include <algorithm>

namespace slant {
namespace {

// A difference of squares below this share has lost a third of its digits.
const PetscReal kCancellation = std::cbrt(PETSC_MACHINE_EPSILON);
// A rest below this share of the squared norm is the rounding error of the first pass.
constexpr PetscReal kNoise = 4 * PETSC_MACHINE_EPSILON * PETSC_MACHINE_EPSILON;

} // namespace

PetscErrorCode Combine(Basis &basis, int count, const PetscScalar coefficients[], Vec base, PetscReal scale, Vec out,
                       int column) {
  const Executor &exec = basis.executor();
  VecArray base_array, out_array;

  PetscFunctionBegin;
  PetscCall(base_array.Get(exec, base == out ? nullptr : base, Access::Read));
  PetscCall(out_array.Get(exec, out, base == out ? Access::Update : Access::Write));
  const Combination combination{count,
                                reinterpret_cast<const Scalar *>(coefficients),
                                base == out ? out_array.data() : base_array.data(),
                                scale,
                                out_array.data(),
                                column};
  PetscCall(PetscLogEventBegin(events.combine, out, 0, 0, 0));
  PetscCall(RunLogged(exec, (2.0 * count + 1) * double(basis.rows()), [&] { basis.combine(combination); }));
  PetscCall(PetscLogEventEnd(events.combine, out, 0, 0, 0));
  PetscCall(out_array.Restore());
  PetscCall(base_array.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Arnoldi::Reserve(Vec model, int columns, bool is_single) {
  bool on_device;
  Executor exec = Executor::host();
  PetscInt rows;

  PetscFunctionBegin;
  PetscCall(IsOnDevice(model, &on_device));
  PetscCall(GetExecutor(on_device, &exec));
  PetscCall(VecGetLocalSize(model, &rows));
  SlantCall(basis_.reserve(exec, rows, columns, is_single));
  SlantCall(defect_.resize(std::size_t(columns) * (columns + 1) / 2));
  SlantCall(update_.resize(columns));
  size_ = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Arnoldi::Start(Vec r, PetscReal norm, Vec v) {
  size_ = 0;
  rest_ = norm;
  return Extend(r, v);
}

PetscErrorCode Arnoldi::Extend(Vec w, Vec v) {
  PetscFunctionBegin;
  PetscCall(Combine(basis_, size_, update_.data(), w, 1 / rest_, v, size_));
  ++size_;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// One pass over the basis and one reduction. Sets update_ to -h.
PetscErrorCode Arnoldi::Measure(Vec w, PetscReal *squared_norm, PetscReal *squared_rest) {
  const int count = size_;
  VecArray array;
  PetscScalar *sums = nullptr;

  PetscFunctionBegin;
  PetscCall(array.Get(basis_.executor(), w, Access::Read));
  PetscCall(PetscLogEventBegin(events.project, w, 0, 0, 0));
  PetscCall(RunLogged(basis_.executor(), (4.0 * count + 2) * double(basis_.rows()),
                      [&] { sums = reinterpret_cast<PetscScalar *>(basis_.project(count, array.data())); }));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, 2 * count + 1, MPIU_SCALAR, MPIU_SUM, PetscObjectComm(AsObject(w))));
  PetscCall(PetscLogEventEnd(events.project, w, 0, 0, 0));
  PetscCall(array.Restore());

  const PetscScalar *const c = sums, *const gram_column = sums + count;
  PetscScalar *const newest = defect_.data() + std::size_t(count - 1) * count / 2;
  std::copy_n(gram_column, count, newest);
  newest[count - 1] = PetscRealPart(newest[count - 1]) - 1;

  const PetscScalar *entry = defect_.data();
  for (int j = 0; j < count; ++j, ++entry) {
    PetscScalar sum = 0;
    for (int i = 0; i < j; ++i, ++entry) {
      update_[i] += *entry * c[j];
      sum += PetscConj(*entry) * c[i];
    }
    update_[j] = sum + *entry * c[j] - c[j];
  }
  *squared_rest = *squared_norm = PetscRealPart(gram_column[count]);
  for (int j = 0; j < count; ++j) *squared_rest += PetscRealPart(PetscConj(c[j]) * update_[j]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Arnoldi::Project(Vec w, PetscScalar h[]) {
  PetscReal norm, rest; // both squared

  PetscFunctionBegin;
  PetscCall(Measure(w, &norm, &rest));
  for (int j = 0; j < size_; ++j) h[j] = -update_[j];
  if (PetscIsInfOrNanReal(norm)) {
    rest = norm;
  } else if (rest <= kCancellation * norm) {
    const PetscReal noise = kNoise * norm;
    PetscCall(Combine(basis_, size_, update_.data(), w, 1, w));
    PetscCall(Measure(w, &norm, &rest));
    for (int j = 0; j < size_; ++j) h[j] -= update_[j];
    if (rest <= kCancellation * norm || rest <= noise) rest = 0;
    ++second_passes_;
  }
  h[size_] = rest_ = PetscSqrtReal(rest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
