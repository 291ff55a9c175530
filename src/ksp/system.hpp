// A x = b as a Krylov method sees it: arrays on one executor, a product and a preconditioner.
//
// Each of those two is Slant's own where it can be, and else PETSc's MatMult() or PCApply(). If both are, the system
// is closed: it runs where the matrix is, on Slant's arrays and stream, whatever vectors the program has.
#pragma once

#include "core/vectors.hpp"
#include "glue/log.hpp"
#include "glue/mpi_ranks.hpp"
#include "glue/operands.hpp"
#include "ksp/system_diagonal.hpp"
#include "ksp/system_matrix.hpp"
#include "pc/adapter.hpp"

#include <petsc/private/kspimpl.h>

#include <deque>
#include <functional>

namespace slant {

using Multiplication = std::function<PetscErrorCode(const Product &)>; // the dots are this rank's share

// A closed system that has no PETSc objects behind it. Its solve starts from zero.
struct ArraySystem {
  Executor exec;
  Count rows, first_row, all_rows;
  Multiplication multiply;
  std::optional<Weights> jacobi;
  Preconditioning precondition; // without `jacobi`
  bool has_side_effects;        // so neither of those may be called ahead of need
  const Scalar *rhs;
  Scalar *solution;
};

class System {
public:
  static constexpr int kSumsCapacity = 8;

  class Vector {
  public:
    // A call that takes this vector may move its array.
    Scalar *data() const { return vec_ ? operand_.data() : const_cast<Scalar *>(own_.data()); }

  private:
    friend System;

    Buffer<Scalar> own_;
    OwnedVec vec_; // instead, if PETSc's functions need it
    Operand operand_;
  };

  // Which of Dots to take of a result, over all ranks. By default none.
  struct Measure {
    Sums *sums = nullptr;
    int count = 0;
    const Vector *u = nullptr, *w = nullptr;
    bool conjugates = true;
  };

  // What the last solve found.
  struct Kind {
    bool on_device, has_own_product, has_jacobi, has_own_preconditioner;
  };

  // KSPSetUp() must have made one work vector, after which PETSc's vectors are modelled. A preconditioner that the
  // program may change during the solve stays PETSc's. Reserve() must follow, since that is where the other ranks
  // learn of an error.
  PetscErrorCode Open(KSP ksp, bool preconditioner_may_change);
  PetscErrorCode Open(KSP ksp, const ArraySystem &arrays);
  // Vectors and sums are kept from solve to solve. `more` allocates what else the method needs. It and Allocate() are
  // collective, and fail on every rank if they do on one.
  PetscErrorCode Reserve(int vectors, int sums, const std::function<void()> &more = {});
  PetscErrorCode Allocate(const std::function<void()> &work);
  // Also after an error.
  PetscErrorCode Close();

  const Executor &executor() const { return exec_; }
  Count rows() const { return rows_; }
  Count first_row() const { return first_row_; }
  Count all_rows() const { return all_rows_; }
  // Whether the operator is a matrix with entries, whose products are exact but for rounding.
  bool has_entries() const { return has_entries_; }
  const Kind &kind() const { return kind_; }
  Vector &vector(int k) { return vectors_[k]; }
  Sums &sums(int k) { return sums_[k]; }
  Scalar *solution() const { return arrays_.first ? arrays_.first : solution_.data(); }
  const Scalar *rhs() const { return arrays_.second ? arrays_.second : rhs_.data(); }
  bool is_left() const;
  // M^-1, if it is diagonal.
  const std::optional<Weights> &jacobi() const { return jacobi_; }
  // Whether a product may be queued before the host knows that it is needed: it is on the GPU and has no side effects.
  bool can_multiply_ahead() const { return exec_.on_device() && multiply_ && !has_side_effects_ && !is_parallel_; }
  bool has_own_preconditioner() const { return jacobi_ || precondition_; }

  // All of these follow the KSP's transposition, side and null space.
  // y = A x
  PetscErrorCode Multiply(Vector &x, Vector &y, const Measure &measure);
  // z = M^-1 r
  PetscErrorCode Precondition(Vector &r, Vector &z, const Measure &measure);
  // y = M^-1 A x, or A M^-1 x
  PetscErrorCode ApplyPreconditioned(Vector &x, Vector &y, Vector &scratch, const Measure &measure);
  // r = b - A x
  PetscErrorCode Residual(Vector &r, Vector &scratch);
  // The same, times M^-1 if that is on the left.
  PetscErrorCode PreconditionedResidual(Vector &r, Vector &scratch, Vector &more_scratch, const Measure &measure);
  // v = M^-1 v if that is on the right.
  PetscErrorCode Unwind(Vector &v, Vector &scratch);

  // Runs a pass over vectors with this many flops a row. It may throw.
  template <class Work>
  PetscErrorCode Run(double flops_per_row, const Work &work) {
    return RunLogged(exec_, events.vectors, ksp_, flops_per_row * double(rows_), work);
  }
  // Makes the sums that were just queued those over all ranks. On one rank it does not wait.
  PetscErrorCode AddUp(Sums &sums);
  // The same for sums on the host. It throws.
  void AddUp(Scalar *sums, int count);
  // Tells that the solution has changed since the solve began.
  void NoteProgress() { is_guess_zero_ = false; }

  // Calls use() while the KSP's solution is the program's to access. Only with `in_full` is it sure to be up to date.
  template <class Use>
  PetscErrorCode WithSolution(bool in_full, const Use &use) {
    PetscFunctionBegin;
    if (!ksp_->vec_sol || (!in_full && solution_.is_mirrored())) PetscFunctionReturn(use());
    PetscCall(solution_.Restore());
    PetscCall(use());
    PetscCall(GetSolution(Access::Update));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  // Within WithSolution(), or outside a solve: brings the KSP's solution up to date.
  PetscErrorCode FlushSolution() { return solution_.Flush(); }

private:
  PetscErrorCode Begin(KSP ksp);
  void Settle(const Executor &exec, bool is_closed);
  PetscErrorCode OpenHere(bool preconditioner_may_change);
  PetscErrorCode OpenPreconditioner(const Executor &exec);
  PetscErrorCode ReserveHere(int vectors, int sums);
  PetscErrorCode Conclude(PetscErrorCode status);
  PetscErrorCode GetSolution(Access access);
  Dots DotsOf(const Measure &measure) const;
  PetscErrorCode Finish(Vector &y, const Measure &measure);
  template <class Call, class... Vectors>
  PetscErrorCode CallPetsc(const Call &call, Vectors &...vectors);

  PoolTrimmer trimmer_;
  KSP ksp_ = nullptr;
  Executor exec_ = Executor::host();
  Count rows_ = 0, first_row_ = 0, all_rows_ = 0;
  Kind kind_{};
  bool is_closed_ = false, is_parallel_ = false, is_guess_zero_ = false;
  bool has_entries_ = false, has_side_effects_ = false;
  bool has_failed_here_ = false; // this rank's preconditioner, which the others have yet to learn
  PetscStream stream_;

  std::optional<MpiRanks> ranks_;
  SystemMatrix matrix_;
  SystemDiagonal diagonal_;
  Multiplication multiply_; // these three are empty where PETSc's function serves
  Preconditioning precondition_;
  std::optional<Weights> jacobi_;
  Operand solution_, rhs_;
  std::pair<Scalar *, const Scalar *> arrays_; // in their place
  std::deque<Vector> vectors_;
  std::deque<Sums> sums_;
};

} // namespace slant
