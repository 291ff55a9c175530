#include "mat/aij/workarounds/transfers.hpp"

#include "glue/constructors.hpp"
#include "mat/aij/storage_type.hpp"
#include "mat/aij/workarounds/guard.hpp"
#include "mat/aij/workarounds/multilinear.hpp"

#include <petsc/private/dmimpl.h>

namespace slant {
namespace {

constexpr char kDa[] = DMDA, kStag[] = DMSTAG;

template <const char *Grid>
_DMOps stock_grid;

// Calls create(type of the transfer) while the coarse grid has that matrix type.
template <class Create>
PetscErrorCode CreateTransfer(DM coarse, Mat *transfer, const Create &create) {
  PetscBool has_cuda_vectors;

  PetscFunctionBegin;
  PetscCall(PetscStrendswith(coarse->vectype, VECCUDA, &has_cuda_vectors));
  const MatType type = has_cuda_vectors ? MATAIJCUSPARSE : MATAIJ;
  const MatType own = std::exchange(coarse->mattype, type);
  const PetscErrorCode status = create(type);
  coarse->mattype = own;
  PetscCall(status);
  PetscCall(Guard(*transfer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <const char *Grid>
PetscErrorCode CreateInterpolation(DM coarse, DM fine, Mat *interpolation, Vec *scale) {
  const auto stock = stock_grid<Grid>.createinterpolation;
  const bool is_da = Grid == kDa;

  PetscFunctionBegin;
  if (!FindStorageType(coarse->mattype)) PetscFunctionReturn(stock(coarse, fine, interpolation, scale));
  *interpolation = nullptr;
  const auto create = [&](MatType type) -> PetscErrorCode {
    if (is_da) PetscCall(CreateMultilinearInterpolation(coarse, fine, type, interpolation));
    return *interpolation ? PETSC_SUCCESS : stock(coarse, fine, interpolation, is_da ? nullptr : scale);
  };
  PetscCall(CreateTransfer(coarse, interpolation, create));
  // This takes a product, which must wait for the guard.
  if (is_da && scale) PetscCall(DMCreateInterpolationScale(coarse, fine, *interpolation, scale));
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <const char *Grid>
PetscErrorCode CreateRestriction(DM coarse, DM fine, Mat *restriction) {
  const auto create = [&](MatType) { return stock_grid<Grid>.createrestriction(coarse, fine, restriction); };
  return FindStorageType(coarse->mattype) ? CreateTransfer(coarse, restriction, create) : create(nullptr);
}

template <const char *Grid>
PetscErrorCode WrapTransfers(DM dm) {
  stock_grid<Grid> = dm->ops[0];
  if (dm->ops->createinterpolation) dm->ops->createinterpolation = CreateInterpolation<Grid>;
  if (dm->ops->createrestriction) dm->ops->createrestriction = CreateRestriction<Grid>;
  return PETSC_SUCCESS;
}

} // namespace

PetscErrorCode WrapGridTransfers() {
  PetscFunctionBegin;
  PetscCall(DMInitializePackage());
  PetscCall((ExtendConstructor<kDa, WrapTransfers<kDa>, DM>(&DMList)));
  PetscCall((ExtendConstructor<kStag, WrapTransfers<kStag>, DM>(&DMList)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
