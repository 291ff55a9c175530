#include "ksp/system.hpp"

#include <petsc/private/pcimpl.h>

#include <limits>

namespace slant {
namespace {

Operation OperationOf(KSP ksp) { return ksp->transpose_solve ? Operation::Transposed : Operation::Plain; }

// Whether all that the KSP does to precondition is PCApply() or its transpose.
PetscErrorCode OnlyApplies(KSP ksp, bool *only) {
  MatNullSpace null_space;
  bool is_scaled;

  PetscFunctionBegin;
  PetscCall((ksp->transpose_solve ? MatGetTransposeNullSpace : MatGetNullSpace)(ksp->pc->mat, &null_space));
  PetscCall(HasDiagonalScale(ksp->pc, &is_scaled));
  *only = !(null_space && ksp->pc_side == PC_LEFT) && !is_scaled && ksp->pc_side != PC_SYMMETRIC;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode System::Begin(KSP ksp) {
  PetscFunctionBegin;
  ksp_ = ksp;
  if (!ranks_) SlantCall(ranks_.emplace(PetscObjectComm(AsObject(ksp))));
  is_parallel_ = ranks_->are_several();
  has_failed_here_ = std::exchange(ksp->reason, KSP_CONVERGED_ITERATING) == KSP_DIVERGED_PC_FAILED;
  PetscFunctionReturn(PETSC_SUCCESS);
}

void System::Settle(const Executor &exec, bool is_closed) {
  if (exec != exec_ || is_closed != is_closed_) vectors_.clear(), sums_.clear();
  exec_ = exec;
  is_closed_ = is_closed;
  kind_ = {exec.on_device(), bool(multiply_), jacobi_.has_value(), has_own_preconditioner()};
}

PetscErrorCode System::Open(KSP ksp, bool preconditioner_may_change) {
  PetscFunctionBegin;
  PetscCall(Begin(ksp));
  if (const PetscErrorCode status = OpenHere(preconditioner_may_change)) PetscCall(Conclude(status));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::Open(KSP ksp, const ArraySystem &arrays) {
  PetscFunctionBegin;
  PetscCall(Begin(ksp));
  rows_ = arrays.rows, first_row_ = arrays.first_row, all_rows_ = arrays.all_rows;
  is_guess_zero_ = has_entries_ = true;
  has_side_effects_ = arrays.has_side_effects;
  arrays_ = {arrays.solution, arrays.rhs};
  jacobi_ = arrays.jacobi;
  SlantCall(multiply_ = arrays.multiply, precondition_ = arrays.precondition);
  Settle(arrays.exec, true);
  SlantCall(exec_.zero(solution(), rows_ * sizeof(Scalar)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::OpenHere(bool preconditioner_may_change) {
  const KSP ksp = ksp_;
  const Vec model = ksp->work[0];
  Executor exec = Executor::host();
  PetscInt begin, end, size;
  PetscBool gives_rows;
  bool model_on_device;

  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRange(model, &begin, &end));
  PetscCall(VecGetSize(model, &size));
  PetscCall(IsOnDevice(model, &model_on_device));
  PetscCall(MatHasOperation(ksp->pc->mat, MATOP_GET_ROW, &gives_rows));
  rows_ = end - begin, first_row_ = begin, all_rows_ = size;
  has_entries_ = gives_rows;
  is_guess_zero_ = ksp->guess_zero;

  if (!ksp->transpose_solve) PetscCall(matrix_.Open(ksp->pc->mat, *ranks_));
  PetscCall(GetExecutor(model_on_device || (matrix_.is_open() && matrix_.executor().on_device()), &exec));
  if (matrix_.executor() != exec) matrix_.Close();
  if (!preconditioner_may_change) PetscCall(OpenPreconditioner(exec));
  const bool is_closed = matrix_.is_open() && has_own_preconditioner();
  if (!is_closed && exec.on_device() && !model_on_device) { // PETSc's preconditioner keeps the work on the host
    exec = Executor::host();
    matrix_.Close();
  }
  if (matrix_.is_open()) multiply_ = [this](const Product &product) { return matrix_.Multiply(product); };
  Settle(exec, is_closed);
  PetscCall(is_closed_ ? stream_.Join(exec_) : stream_.Borrow(exec_));
  if (jacobi_) PetscCall(diagonal_.Open(exec_, ksp->pc, &*jacobi_));

  PetscCall(GetSolution(is_guess_zero_ ? Access::Write : Access::Update));
  if (is_guess_zero_) SlantCall(exec_.zero(solution(), rows_ * sizeof(Scalar)));
  PetscCall(rhs_.Get(exec_, ksp->vec_rhs, Access::Read));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::OpenPreconditioner(const Executor &exec) {
  bool only_applies, is_diagonal;

  PetscFunctionBegin;
  PetscCall(OnlyApplies(ksp_, &only_applies));
  if (!only_applies) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SystemDiagonal::Suits(ksp_->pc, &is_diagonal));
  if (is_diagonal) jacobi_.emplace();
  if (PcAdapter *const own = PcAdapter::Of(ksp_->pc); own && (!is_parallel_ || own->spans_ranks()))
    PetscCall(own->Lend(exec, OperationOf(ksp_), &precondition_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool System::is_left() const { return ksp_->pc_side == PC_LEFT; }

PetscErrorCode System::GetSolution(Access access) { return solution_.Get(exec_, ksp_->vec_sol, access); }

PetscErrorCode System::Conclude(PetscErrorCode status) {
  status = ranks_->Conclude(status);
  if (status) matrix_.ForgetExchange();
  return status;
}

PetscErrorCode System::Allocate(const std::function<void()> &work) {
  return Conclude([&]() -> PetscErrorCode {
    SlantCall(if (work) work());
    return PETSC_SUCCESS;
  }());
}

PetscErrorCode System::Reserve(int vectors, int sums, const std::function<void()> &more) {
  const PetscErrorCode status = ReserveHere(vectors, sums);
  return status ? Conclude(status) : Allocate(more);
}

PetscErrorCode System::ReserveHere(int vectors, int sums) {
  const auto first_new = int(vectors_.size());

  PetscFunctionBegin;
  SlantCall(while (int(sums_.size()) < sums) sums_.emplace_back(exec_, kSumsCapacity));
  while (int(vectors_.size()) < vectors) {
    Vector vector;
    Vec created = nullptr;
    if (is_closed_) SlantCall(vector.own_ = {exec_, rows_});
    else PetscCall(VecDuplicate(ksp_->work[0], &created));
    vector.vec_.reset(created);
    SlantCall(vectors_.push_back(std::move(vector)));
  }
  for (int k = 0; k < vectors; ++k) PetscCall(vectors_[k].operand_.Get(exec_, vectors_[k].vec_.get(), Access::Write));
  // PETSc's functions may read the vector that they are to fill.
  for (int k = first_new; k < vectors && !is_closed_; ++k)
    SlantCall(exec_.zero(vector(k).data(), rows_ * sizeof(Scalar)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::Close() {
  PetscFunctionBegin;
  matrix_.Close();
  multiply_ = nullptr;
  precondition_ = nullptr;
  jacobi_.reset();
  stream_.Leave();
  for (Vector &vector : vectors_) PetscCall(vector.operand_.Restore());
  PetscCall(diagonal_.Close());
  PetscCall(rhs_.Restore());
  PetscCall(solution_.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <class Call, class... Vectors>
PetscErrorCode System::CallPetsc(const Call &call, Vectors &...vectors) {
  PetscFunctionBegin;
  for (Vector *vector : {&vectors...}) PetscCall(vector->operand_.Restore());
  PetscCall(call(vectors.vec_.get()...));
  for (Vector *vector : {&vectors...}) PetscCall(vector->operand_.Get(exec_, vector->vec_.get(), Access::Update));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// It throws.
Dots System::DotsOf(const Measure &measure) const {
  if (!measure.sums) return {};
  return {measure.sums->expect(measure.count), measure.u ? measure.u->data() : nullptr,
          measure.w ? measure.w->data() : nullptr, measure.conjugates};
}

// Measures a result that was not fused with its dots.
PetscErrorCode System::Finish(Vector &y, const Measure &measure) {
  PetscFunctionBegin;
  if (!measure.sums) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Run(2.0 * measure.count, [&] { take_dots(exec_, rows_, y.data(), DotsOf(measure)); }));
  PetscCall(AddUp(*measure.sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void System::AddUp(Scalar *sums, int count) {
  if (std::exchange(has_failed_here_, false)) std::fill_n(sums, count, Scalar(std::numeric_limits<Real>::infinity()));
  if (is_parallel_ && MPI_Allreduce(MPI_IN_PLACE, sums, count, MPIU_SCALAR, MPIU_SUM, PetscObjectComm(AsObject(ksp_))))
    throw std::runtime_error("MPI_Allreduce failed");
}

PetscErrorCode System::AddUp(Sums &sums) {
  PetscFunctionBegin;
  if (is_parallel_ || has_failed_here_) SlantCall(AddUp(sums.wait(), sums.count()); sums.publish());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::Multiply(Vector &x, Vector &y, const Measure &measure) {
  Dots dots;

  PetscFunctionBegin;
  if (!multiply_) {
    PetscCall(CallPetsc([&](Vec in, Vec out) { return KSP_MatMult(ksp_, ksp_->pc->mat, in, out); }, x, y));
    PetscFunctionReturn(Finish(y, measure));
  }
  SlantCall(dots = DotsOf(measure));
  PetscCall(multiply_({x.data(), nullptr, y.data(), 1, {}, dots}));
  if (measure.sums) PetscCall(AddUp(*measure.sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::Precondition(Vector &r, Vector &z, const Measure &measure) {
  PetscFunctionBegin;
  if (!has_own_preconditioner()) {
    PetscCall(CallPetsc([&](Vec in, Vec out) { return KSP_PCApply(ksp_, in, out); }, r, z));
    PetscFunctionReturn(Finish(z, measure));
  }
  PetscCall(PetscLogEventBegin(PC_Apply, ksp_->pc, 0, 0, 0));
  if (jacobi_)
    PetscCall(Run(1 + 2.0 * measure.count, [&] {
      multiply_by_identity(exec_, rows_, {r.data(), nullptr, z.data(), 1, *jacobi_, DotsOf(measure)});
    }));
  else PetscCall(precondition_(r.data(), z.data()));
  PetscCall(PetscLogEventEnd(PC_Apply, ksp_->pc, 0, 0, 0));
  if (measure.sums) PetscCall(jacobi_ ? AddUp(*measure.sums) : Finish(z, measure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::ApplyPreconditioned(Vector &x, Vector &y, Vector &scratch, const Measure &measure) {
  // With A. Another rank may have another constant.
  const auto commutes = [&](const Weights &diagonal) {
    return is_parallel_ ? diagonal.is_identity() : !diagonal.values;
  };
  Dots dots;

  PetscFunctionBegin;
  if (!has_own_preconditioner()) {
    PetscCall(CallPetsc([&](auto... vecs) { return KSP_PCApplyBAorAB(ksp_, vecs...); }, x, y, scratch));
    PetscCall(Finish(y, measure));
  } else if (jacobi_ && multiply_ && (ksp_->pc_side == PC_LEFT || commutes(*jacobi_))) {
    SlantCall(dots = DotsOf(measure));
    PetscCall(multiply_({x.data(), nullptr, y.data(), 1, *jacobi_, dots}));
    if (measure.sums) PetscCall(AddUp(*measure.sums));
  } else if (ksp_->pc_side == PC_LEFT) {
    PetscCall(Multiply(x, scratch, {}));
    PetscCall(Precondition(scratch, y, measure));
  } else {
    PetscCall(Precondition(x, scratch, {}));
    PetscCall(Multiply(scratch, y, measure));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::Residual(Vector &r, Vector &scratch) {
  const std::size_t bytes = rows_ * sizeof(Scalar);

  PetscFunctionBegin;
  if (is_guess_zero_) {
    SlantCall(exec_.copy(r.data(), rhs(), bytes));
  } else if (multiply_) {
    PetscCall(multiply_({solution(), rhs(), r.data(), -1}));
  } else {
    SlantCall(exec_.copy(scratch.data(), solution(), bytes));
    PetscCall(Multiply(scratch, r, {}));
    PetscCall(Run(1, [&] { multiply_by_identity(exec_, rows_, {r.data(), rhs(), r.data(), -1}); }));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::PreconditionedResidual(Vector &r, Vector &scratch, Vector &more_scratch,
                                              const Measure &measure) {
  const auto petscs_residual = [&](Vec result, Vec first, Vec second) {
    const PetscBool was_zero = std::exchange(ksp_->guess_zero, PetscBool(is_guess_zero_));
    const PetscErrorCode status = KSPInitialResidual(ksp_, ksp_->vec_sol, first, second, result, ksp_->vec_rhs);
    ksp_->guess_zero = was_zero;
    return status;
  };

  PetscFunctionBegin;
  if (!has_own_preconditioner()) {
    PetscCall(WithSolution(true, [&] { return CallPetsc(petscs_residual, r, scratch, more_scratch); }));
  } else if (ksp_->pc_side == PC_LEFT) {
    PetscCall(Residual(scratch, more_scratch));
    PetscFunctionReturn(Precondition(scratch, r, measure));
  } else {
    PetscCall(Residual(r, scratch));
  }
  PetscCall(Finish(r, measure));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode System::Unwind(Vector &v, Vector &scratch) {
  PetscFunctionBegin;
  if (!has_own_preconditioner())
    PetscCall(CallPetsc([&](auto... vecs) { return KSPUnwindPreconditioner(ksp_, vecs...); }, v, scratch));
  else if (ksp_->pc_side == PC_RIGHT) PetscCall(Precondition(v, v, {}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
