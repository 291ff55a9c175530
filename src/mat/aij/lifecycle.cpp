#include "mat/aij/lifecycle.hpp"

#include "glue/unused_types.hpp"
#include "mat/aij/exposure.hpp"
#include "mat/aij/products.hpp"
#include "mat/aij/retyping.hpp"
#include "mat/aij/storage_type.hpp"
#include "mat/aij/view.hpp"
#include "mat/aij/workarounds/repairs.hpp"

#include <string>

namespace slant {
namespace {

constexpr char kPreallocateCoo[] = "MatSetPreallocationCOO_C";

PetscErrorCode DropAlias(Mat A, Decoration &decoration);

template <class... Pattern>
PetscErrorCode PreallocateCoo(Mat A, Pattern... pattern) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  const auto stock = decoration->stock_preallocate_coo;
  PetscCall(DropAlias(A, *decoration));
  PetscCall(stock(A, pattern...));
  PetscFunctionReturn(PETSC_SUCCESS);
}
const decltype(&MatSetPreallocationCOO) kPreallocateCooWrapper = PreallocateCoo;

PetscErrorCode DropAlias(Mat A, Decoration &decoration) {
  decltype(&MatSetPreallocationCOO) current;
  std::string name;

  PetscFunctionBegin;
  PetscCall(PetscObjectQueryFunction(AsObject(A), kPreallocateCoo, &current));
  if (current == kPreallocateCooWrapper)
    PetscCall(PetscObjectComposeFunction(AsObject(A), kPreallocateCoo, decoration.stock_preallocate_coo));
  if (!std::exchange(decoration.has_alias, false)) PetscFunctionReturn(PETSC_SUCCESS);
  SlantCall(name = AsObject(A)->type_name;
            name.resize(std::min(name.size(), name.rfind(decoration.storage.type->name))));
  EraseBackup(A);
  PetscCall(PetscObjectChangeTypeName(AsObject(A), name.c_str()));
  PetscCall(BackUpDecoration(A, decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AssemblyEnd(Mat A, MatAssemblyType mode) {
  const bool is_final = mode == MAT_FINAL_ASSEMBLY;
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  if (is_final && decoration->storage.type) {
    PetscCall(DropAlias(A, *decoration));
    NoteUse(decoration->storage.type->name);
    WrapView(A, *decoration); // a DMDA puts its own in place
    PetscCall(BackUpDecoration(A, *decoration));
  }
  PetscCall(decoration->stock.assemblyend(A, mode));
  if (is_final) PetscCall(AnnounceChange(A, decoration->storage));
  if (is_final) PetscCall(PrepareBlocks(A, *decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WrapOperations(Mat A, Decoration &decoration);

PetscErrorCode Duplicate(Mat A, MatDuplicateOption values, Mat *copy) {
  Decoration *original, *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &original));
  PetscCall(original->stock.duplicate(A, values, copy));
  PetscCall(EnsureDecoration(*copy, &decoration));
  decoration->storage = original->storage;
  // MatDuplicate() hands the view on; it may be a DMDA's.
  InheritView(A, *original, *copy);
  PetscCall(WrapOperations(*copy, *decoration));
  PetscCall(PrepareBlocks(*copy, *decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WrapReplaceable(Mat A, Decoration &decoration);

// For the operations after which PETSc has replaced others.
template <auto Op, class... Arguments>
PetscErrorCode ThenWrapAgain(Mat A, Arguments... arguments) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  PetscCall((decoration->stock.*Op)(A, arguments...));
  PetscCall(WrapReplaceable(A, *decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <auto... Ops>
void WrapReplacing(Mat A, Decoration &decoration) {
  (Wrap<Ops>(A, decoration, ThenWrapAgain<Ops>), ...);
}

PetscErrorCode WrapReplaceable(Mat A, Decoration &decoration) {
  PetscFunctionBegin;
  WrapDestroy(A);
  WrapReplacing<&_MatOps::bindtocpu>(A, decoration);
  if (decoration.storage.type) WrapReplacing<&_MatOps::setup>(A, decoration);
  PetscCall(WatchValues(A, decoration));
  if (A->factortype != MAT_FACTOR_NONE)
    WrapReplacing<&_MatOps::lufactorsymbolic, &_MatOps::ilufactorsymbolic, &_MatOps::lufactornumeric,
                  &_MatOps::choleskyfactorsymbolic, &_MatOps::iccfactorsymbolic, &_MatOps::choleskyfactornumeric>(
        A, decoration);
  PetscCall(WrapVectorOperations(A, decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetFromOptions(Mat A, OptionItems items) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  if (decoration->stock.setfromoptions) PetscCall(decoration->stock.setfromoptions(A, items));
  if (decoration->storage.type) PetscCall(ReadOptions(A, decoration->storage, items));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// PETSc compares the pointers of copy, axpy and productsetfromoptions, so those must stay as they are.
PetscErrorCode WrapOperations(Mat A, Decoration &decoration) {
  PetscFunctionBegin;
#if PETSC_VERSION_GE(3, 19, 0)
  // Until its first assembly, a matrix without preallocation keeps its operations aside and restores them then.
  if (!A->hash_active)
#endif
    Wrap<&_MatOps::assemblyend>(A, decoration, AssemblyEnd);
  Wrap<&_MatOps::duplicate>(A, decoration, Duplicate);
  if (kPetscHasCuda) WrapHostDetours(A, decoration);
  if (decoration.storage.type) {
    if (A->ops->setfromoptions != SetFromOptions)
      decoration.stock.setfromoptions = std::exchange(A->ops->setfromoptions, SetFromOptions);
    WrapView(A, decoration);
    if (decoration.storage.type->extend) PetscCall(decoration.storage.type->extend(A));
  }
  PetscCall(WrapReplaceable(A, decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

bool IsDecorated(Mat A) { return A->ops->duplicate == Duplicate; }

PetscErrorCode Decorate(Mat A, const Storage &storage) {
  Decoration *decoration;

  PetscFunctionBegin;
  const bool was_wrapped = IsDecorated(A);
  PetscCall(was_wrapped ? GetDecoration(A, &decoration) : EnsureDecoration(A, &decoration));
  const Storage before = std::exchange(decoration->storage, storage);
  if (!was_wrapped) { // what it holds is of a type that has since been replaced
    decoration->has_alias = false;
    decoration->watched_id = 0;
  }
  if (!was_wrapped || before.type != storage.type || A->factortype != MAT_FACTOR_NONE)
    PetscCall(WrapOperations(A, *decoration));
  else if (!(before == storage)) PetscCall(BackUpDecoration(A, *decoration));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetStorage(Mat A, Decoration **decoration) {
  PetscFunctionBegin;
  *decoration = nullptr;
  if (IsDecorated(A)) PetscCall(GetDecoration(A, decoration));
  if (*decoration && !(*decoration)->storage.type) *decoration = nullptr;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ChangeStorageType(Mat A, const Storage &storage) {
  Decoration *decoration;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  const bool had_alias = decoration->has_alias;
  PetscCall(DropAlias(A, *decoration));
  PetscCall(Decorate(A, storage));
  if (had_alias) PetscCall(SetAlias(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetAlias(Mat A) {
  Decoration *decoration;
  std::string alias;

  PetscFunctionBegin;
  PetscCall(GetDecoration(A, &decoration));
  SlantCall(alias = std::string(AsObject(A)->type_name) + decoration->storage.type->name);
  EraseBackup(A);
  PetscCall(PetscObjectChangeTypeName(AsObject(A), alias.c_str()));
  decoration->has_alias = true;
  PetscCall(BackUpDecoration(A, *decoration));
  PetscCall(PetscObjectQueryFunction(AsObject(A), kPreallocateCoo, &decoration->stock_preallocate_coo));
  PetscCall(PetscObjectComposeFunction(AsObject(A), kPreallocateCoo, kPreallocateCooWrapper));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
