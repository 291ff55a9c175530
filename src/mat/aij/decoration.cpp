#include "mat/aij/decoration.hpp"

#include <unordered_map>

namespace slant {
namespace {

constexpr char kKey[] = "SlantDecoration";

// Old versions of MatHeaderMerge(), which MatAXPY() and MatTranspose() use, keep a matrix's operations but swap what is
// composed with it for what a temporary stock matrix had. A wrapper then finds its decoration here. The key is the
// address of the type name, the one thing that stays with the operations through MatHeaderReplace() too.
constexpr bool kMergeDropsDecoration = PETSC_VERSION_LT(3, 26, 0);

struct Backup {
  Storage storage;
  _MatOps stock;
  decltype(_MatOps::setfromoptions) set_from_options; // as it was on the matrix; a wrapper only if there is storage
};
std::unordered_map<const char *, Backup> backups;

} // namespace

PetscErrorCode FindDecoration(Mat A, Decoration **decoration) { return Query(AsObject(A), kKey, decoration); }

PetscErrorCode GetDecoration(Mat A, Decoration **decoration) {
  PetscFunctionBegin;
  PetscCall(FindDecoration(A, decoration));
  if (kMergeDropsDecoration && !(*decoration && (*decoration)->storage.type)) {
    const auto found = backups.find(AsObject(A)->type_name);
    if (found != backups.end() && found->second.set_from_options == A->ops->setfromoptions &&
        (!*decoration || found->second.storage.type)) {
      PetscCall(EnsureDecoration(A, decoration));
      (*decoration)->storage = found->second.storage;
      (*decoration)->stock = found->second.stock;
    }
  }
  PetscCheck(*decoration, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "This operation was copied from a Slant matrix to a matrix that is not one");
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
  if (kMergeDropsDecoration)
    SlantCall(backups[AsObject(A)->type_name] = {decoration.storage, decoration.stock, A->ops->setfromoptions});
  PetscFunctionReturn(PETSC_SUCCESS);
}

void EraseBackup(Mat A) { backups.erase(AsObject(A)->type_name); }

PetscErrorCode SwapDecorations(Mat A, Mat B) {
  PetscObject of_a, of_b;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery(AsObject(A), kKey, &of_a));
  PetscCall(PetscObjectQuery(AsObject(B), kKey, &of_b));
  PetscCall(PetscObjectReference(of_a));
  PetscCall(PetscObjectCompose(AsObject(A), kKey, of_b));
  PetscCall(PetscObjectCompose(AsObject(B), kKey, of_a));
  PetscCall(PetscObjectDereference(of_a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
