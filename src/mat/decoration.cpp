#include "mat/decoration.hpp"

#include <unordered_map>

namespace slant {
namespace {

constexpr char kKey[] = "SlantDecoration";

// Old versions of MatHeaderMerge(), which MatAXPY() and MatTranspose() use, keep a matrix's operations but drop what
// is composed with it. A wrapper then finds its decoration here. An entry is reused with its address.
constexpr bool kMergeDropsDecoration = PETSC_VERSION_LT(3, 26, 0);
std::unordered_map<Mat, std::pair<Storage, _MatOps>> backups;

} // namespace

PetscErrorCode FindDecoration(Mat A, Decoration **decoration) { return Query(AsObject(A), kKey, decoration); }

PetscErrorCode GetDecoration(Mat A, Decoration **decoration) {
  PetscFunctionBegin;
  PetscCall(FindDecoration(A, decoration));
  if (*decoration) PetscFunctionReturn(PETSC_SUCCESS);
  const auto backup = backups.find(A);
  PetscCheck(backup != backups.end(), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "This operation was copied from a Slant matrix to a matrix that is not one");
  PetscCall(EnsureDecoration(A, decoration));
  std::tie((*decoration)->storage, (*decoration)->stock) = backup->second;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode EnsureDecoration(Mat A, Decoration **decoration) {
  std::unique_ptr<Decoration> created;

  PetscFunctionBegin;
  PetscCall(FindDecoration(A, decoration));
  if (*decoration) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(created = std::make_unique<Decoration>());
  *decoration = created.get();
  PetscCall(Compose(AsObject(A), kKey, std::move(created)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode BackUpDecoration(Mat A, const Decoration &decoration) {
  PetscFunctionBegin;
  if (kMergeDropsDecoration) SlantCall(backups[A] = {decoration.storage, decoration.stock});
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
