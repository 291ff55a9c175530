#include "ksp/system_matrix.hpp"

#include "glue/log.hpp"
#include "mat/aij/lifecycle.hpp"
#include "mat/aij/products.hpp"

namespace slant {
namespace {

// A program may write to the blocks of a parallel matrix.
PetscErrorCode GetStateWithBlocks(Mat A, bool is_parallel, PetscObjectState *sum) {
  Mat corner = nullptr, outside = nullptr;

  PetscFunctionBegin;
  if (is_parallel) PetscCall(MatMPIAIJGetSeqAIJ(A, &corner, &outside, nullptr));
  *sum = 0;
  for (const Mat part : {A, corner, outside}) *sum += part ? AsObject(part)->state : 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode SystemMatrix::Open(Mat A, Ranks &ranks) {
  ranks_ = &ranks;
  return Acquire(A, true);
}

void SystemMatrix::Close() {
  mat_ = nullptr;
  operator_.reset();
  csr_.reset();
}

PetscErrorCode SystemMatrix::Acquire(Mat A, bool only_if_faster) {
  bool is_sequential, on_device;
  Decoration *decoration;
  Mat corner = A;
  MatInfo info;

  PetscFunctionBegin;
  Close();
  PetscCall(MultipliesByItsEntries(A, &is_sequential));
  PetscCall(MultipliesByItsBlocks(A, &is_parallel_));
  if (!is_sequential && !is_parallel_) PetscFunctionReturn(PETSC_SUCCESS);
  if (is_parallel_) PetscCall(MatGetDiagonalBlock(A, &corner));
  PetscCall(IsOnDevice(corner, &on_device));
  PetscCall(GetExecutor(on_device, &exec_));
  PetscCall(GetStorage(A, &decoration));
  if (decoration) PetscCall(GetPackedBlock(A, &decoration));
  // On the host, stock's CSR product finds blocks. But all ranks must choose alike, whichever of them have packed.
  const bool takes_csr = on_device || !only_if_faster || (is_parallel_ && decoration);
  if (decoration && decoration->cache.is_packed()) operator_ = decoration->cache.packed();
  else if (takes_csr) PetscCall(AcquireCsr(corner));
  if (operator_ && is_parallel_) PetscCall(exchange_.Follow(exec_, *ranks_, A));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  PetscCall(GetStateWithBlocks(A, is_parallel_, &state_));
  flops_ = std::max(2 * info.nz_used - A->rmap->n, 0.0);
  if (operator_) mat_ = A;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc may move the arrays of an unchanged matrix, so they are borrowed anew each time.
PetscErrorCode SystemMatrix::AcquireCsr(Mat A) {
  OperatorSettings settings{Format::Csr};
  PetscStream stream;
  Revision revision;

  PetscFunctionBegin;
  settings.borrows_csr = true;
  PetscCall(revision.Read(exec_, A));
  if (revision.since(std::exchange(revision_, revision)) == Change::Pattern) of_csr_.reset();
  PetscCall(stream.Borrow(exec_));
  PetscCall(csr_.emplace().Get(exec_, A));
  if (of_csr_) SlantCall(of_csr_->update(csr_->view()));
  else SlantCall(of_csr_ = make_operator(exec_, csr_->view(), settings));
  PetscCall(csr_->Restore());
  operator_ = of_csr_;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemMatrix::Multiply(const Product &product) {
  const Mat A = mat_;
  const Executor exec = exec_;
  PetscObjectState state;

  PetscFunctionBegin;
  PetscCall(GetStateWithBlocks(A, is_parallel_, &state));
  if (state != state_) PetscCall(Acquire(A, false));
  PetscCheck(is_open() && exec == exec_, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The matrix was moved, or left unassembled, during the solve");
  PetscCall(PetscLogEventBegin(MAT_Mult, A, 0, 0, 0));
  PetscCall(RunLogged(exec, events.mult, A, flops_, [&] {
    if (is_parallel_) exchange_.multiply(*operator_, product);
    else operator_->apply(product);
  }));
  PetscCall(PetscLogEventEnd(MAT_Mult, A, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
