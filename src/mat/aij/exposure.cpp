#include "mat/aij/exposure.hpp"

#include "mat/aij/stock.hpp"

#include <array>

namespace slant {
namespace {

using ArrayOperation = PetscErrorCode (*)(Mat, PetscScalar **);

// The start of Mat_SeqAIJOps, in a header that PETSc does not install. All are null on the host.
struct ArrayOperations {
  ArrayOperation get, restore, get_read, restore_read, get_write, restore_write;
};

struct {
  std::size_t offset = 0; // of the ArrayOperations in a matrix's data, in words
  PetscInt counter = -1;  // the id of the composed integer that counts loans, which is as quick to reach as a field
  ArrayOperations cuda{};
} loans;

// Their place differs between versions. MatSeqAIJGetArray() reads nothing else but the pointer that it returns, so it
// can be shown blank data with a function in one word after the other, until it calls that function.
PetscErrorCode LocateArrayOperations() {
  static bool was_called;
  std::array<ArrayOperation, 256> blank{};
  PetscScalar *values;
  OwnedMat empty;

  PetscFunctionBegin;
  PetscCall(CreateEmptyStock(MATSEQAIJ, &empty));
  was_called = false;
  for (std::size_t word = 0; word < blank.size() && !was_called; ++word) {
    blank[word] = [](Mat, PetscScalar **) -> PetscErrorCode { return was_called = true, PETSC_SUCCESS; };
    void *const data = std::exchange(empty->data, static_cast<void *>(blank.data()));
    const PetscErrorCode status = MatSeqAIJGetArray(empty.get(), &values);
    empty->data = data;
    PetscCall(status);
    blank[word] = nullptr;
    if (was_called) loans.offset = word;
  }
  PetscCheck(was_called, PETSC_COMM_SELF, PETSC_ERR_LIB, "This PETSc's MatSeqAIJGetArray() cannot be watched");
  PetscCall(PetscObjectComposedDataRegister(&loans.counter));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Null if the matrix was never watched.
PetscInt *LoanCount(Mat A) {
  const PetscObject object = AsObject(A);
  return loans.counter >= 0 && loans.counter < object->int_idmax ? object->intcomposeddata + loans.counter : nullptr;
}

template <auto Op, bool IsCuda>
PetscErrorCode Lend(Mat A, PetscScalar **values) {
  if (PetscInt *const count = LoanCount(A)) ++*count;
  return IsCuda ? (loans.cuda.*Op)(A, values) : MatSeqAIJGetArrayRead(A, const_cast<const PetscScalar **>(values));
}

template <auto Op, bool IsCuda>
PetscErrorCode TakeBack(Mat A, PetscScalar **values) {
  if (PetscInt *const count = LoanCount(A); count && *count > 0) --*count;
  if (IsCuda) return (loans.cuda.*Op)(A, values);
  if (values) *values = nullptr;
  return PETSC_SUCCESS;
}

template <bool IsCuda>
void CountLoans(ArrayOperations &operations) {
  operations.get = Lend<&ArrayOperations::get, IsCuda>;
  operations.restore = TakeBack<&ArrayOperations::restore, IsCuda>;
  operations.get_write = Lend<&ArrayOperations::get_write, IsCuda>;
  operations.restore_write = TakeBack<&ArrayOperations::restore_write, IsCuda>;
}

} // namespace

PetscErrorCode AnnounceChange([[maybe_unused]] Mat A, [[maybe_unused]] const Storage &storage) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  bool on_device = false; // and false for a parallel matrix, whose blocks are assembled in turn
  if (storage.began_on_users_arrays) PetscCall(IsOnDevice(A, &on_device));
  if (on_device && A->offloadmask == PETSC_OFFLOAD_BOTH) A->offloadmask = PETSC_OFFLOAD_CPU;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode HasUsersArrays(Mat A, bool *has) {
  MatInfo info;

  PetscFunctionBegin;
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  *has = info.nz_allocated < info.nz_used;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WatchLoans(Mat A) {
  bool on_device;

  PetscFunctionBegin;
  if (loans.counter < 0) PetscCall(LocateArrayOperations());
  if (!LoanCount(A)) PetscCall(PetscObjectComposedDataSetInt(AsObject(A), loans.counter, 0));
  auto &operations = *reinterpret_cast<ArrayOperations *>(static_cast<ArrayOperation *>(A->data) + loans.offset);
  PetscCall(IsOnDevice(A, &on_device));
  if (!operations.get) {
    CountLoans<false>(operations);
  } else if (on_device && operations.get != Lend<&ArrayOperations::get, true> &&
             operations.get != Lend<&ArrayOperations::get, false>) {
    loans.cuda = operations;
    CountLoans<true>(operations);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetExposure(Mat A, const Storage &storage, const char **reason) {
  const PetscInt *const count = LoanCount(A);
  bool is_users = storage.began_on_users_arrays && !storage.changes_are_announced;

  PetscFunctionBegin;
  if (is_users) PetscCall(HasUsersArrays(A, &is_users));
  *reason = nullptr;
  if (count && *count > 0) *reason = "MatSeqAIJGetArray() has lent the values";
  if (is_users) *reason = "the program's own arrays may change unannounced; see MatSlantSetChangesAnnounced()";
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DistrustDeviceCopy([[maybe_unused]] Mat A, [[maybe_unused]] const Storage &storage) {
  PetscFunctionBegin;
#ifdef PETSC_HAVE_CUDA
  const char *reason;
  const PetscScalar *values;
  bool on_device;
  PetscCall(GetExposure(A, storage, &reason));
  PetscCall(IsOnDevice(A, &on_device));
  if (!reason || !on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatSeqAIJGetArrayRead(A, &values)); // fetches what has changed on the GPU
  PetscCall(MatSeqAIJRestoreArrayRead(A, &values));
  if (A->offloadmask == PETSC_OFFLOAD_BOTH) A->offloadmask = PETSC_OFFLOAD_CPU;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
