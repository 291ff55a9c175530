#include "mat/aij/retyping.hpp"

#include "glue/constructors.hpp"
#include "mat/aij/lifecycle.hpp"

#include <array>

namespace slant {
namespace {

constexpr char kSetAsideKey[] = "SlantSetAside";
constexpr char kSeqAij[] = MATSEQAIJ, kMpiAij[] = MATMPIAIJ;
constexpr char kSeqAijCuda[] = MATSEQAIJCUSPARSE, kMpiAijCuda[] = MATMPIAIJCUSPARSE;

// All that a type's constructor and destructor, and MatSetType() between them, set or clear.
PetscErrorCode SwapContents(Mat A, Mat B) {
  const auto swap = [=](auto... fields) { (std::swap(A->*fields, B->*fields), ...); };

  PetscFunctionBegin;
  swap(&_p_Mat::ops, &_p_Mat::data, &_p_Mat::spptr, &_p_Mat::stash, &_p_Mat::insertmode, &_p_Mat::preallocated,
       &_p_Mat::assembled, &_p_Mat::was_assembled, &_p_Mat::nullsp, &_p_Mat::nearnullsp, &_p_Mat::defaultvectype);
#if PETSC_VERSION_GE(3, 19, 0)
  swap(&_p_Mat::hash_active);
#endif
#ifdef PETSC_HAVE_CUDA
  swap(&_p_Mat::offloadmask, &_p_Mat::boundtocpu);
#endif
  std::swap(AsObject(A)->type_name, AsObject(B)->type_name);
  std::swap(AsObject(A)->qlist, AsObject(B)->qlist);
  PetscCall(SwapDecorations(A, B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetAside(Mat A) {
  Mat holder;

  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm(AsObject(A)), &holder));
  const OwnedMat owner(holder);
  PetscCall(PetscLayoutReference(A->rmap, &holder->rmap));
  PetscCall(PetscLayoutReference(A->cmap, &holder->cmap));
  holder->nonzerostate = A->nonzerostate;
  PetscCall(SwapContents(A, holder));
  PetscCall(PetscObjectCompose(AsObject(A), kSetAsideKey, AsObject(holder)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Follows a constructor. Each MatSetType() advances the nonzero state, which tells if another type came in between.
PetscErrorCode BringBack(Mat A) {
  Mat holder;
  PetscBool is_parallel, was_parallel;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery(AsObject(A), kSetAsideKey, reinterpret_cast<PetscObject *>(&holder)));
  if (!holder) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectBaseTypeCompare(AsObject(A), MATMPIAIJ, &is_parallel));
  PetscCall(PetscObjectBaseTypeCompare(AsObject(holder), MATMPIAIJ, &was_parallel));
  if (is_parallel == was_parallel && A->nonzerostate == holder->nonzerostate + 1) {
    PetscCall(SwapContents(A, holder));
    A->nonzerostate = holder->nonzerostate;
  }
  PetscCall(PetscObjectCompose(AsObject(A), kSetAsideKey, nullptr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// Destructors call those that they displaced, and may outlast the decoration, so each has a wrapper of its own.
using Destructor = PetscErrorCode (*)(Mat);
constexpr std::size_t kDestructors = 12; // more than the AIJ types have
std::array<Destructor, kDestructors> stock_destructors;

template <std::size_t K>
PetscErrorCode DestroyContents(Mat A) {
  Decoration *decoration = nullptr;

  PetscFunctionBegin;
  // MatDestroy() leaves no reference, and MatHeaderMerge() no name.
  if (AsObject(A)->refct > 0 && AsObject(A)->type_name && A->preallocated) PetscCall(GetStorage(A, &decoration));
  if (decoration) PetscFunctionReturn(SetAside(A));
  EraseBackup(A);
  PetscCall(stock_destructors[K](A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <std::size_t... K>
constexpr std::array<Destructor, kDestructors> ListWrappers(std::index_sequence<K...>) {
  return {DestroyContents<K>...};
}

} // namespace

void WrapDestroy(Mat A) {
  static constexpr auto wrappers = ListWrappers(std::make_index_sequence<kDestructors>());
  Destructor &destroy = A->ops->destroy;
  for (std::size_t k = 0; k < kDestructors && destroy && destroy != wrappers[k]; ++k)
    if (!stock_destructors[k] || stock_destructors[k] == destroy) {
      stock_destructors[k] = std::exchange(destroy, wrappers[k]);
      return;
    }
}

PetscErrorCode SurviveRetyping() {
  PetscFunctionBegin;
  PetscCall((ExtendConstructor<kSeqAij, BringBack, Mat>(&MatList)));
  PetscCall((ExtendConstructor<kMpiAij, BringBack, Mat>(&MatList)));
  PetscCall((ExtendConstructor<kSeqAijCuda, BringBack, Mat>(&MatList)));
  PetscCall((ExtendConstructor<kMpiAijCuda, BringBack, Mat>(&MatList)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
