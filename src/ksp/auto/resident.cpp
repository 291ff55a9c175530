#include "ksp/auto/resident.hpp"

#include "glue/outside.hpp"
#include "ksp/auto/gathering.hpp"

namespace slant::automatic {
namespace {

Count last_version = 0;

} // namespace

PetscErrorCode Resident::Follow(Place &place, Mat A) {
  const Executor &exec = place.executor();
  PetscInt block;
  Change change;
  PetscBool is_aij;
  Mat corner;

  PetscFunctionBegin;
  PetscCall(watch_.Check(A, place.everyone(), !place.location().gpu, &change));
  PetscCall(MatGetBlockSize(A, &block));
  PetscCall(PetscObjectBaseTypeCompareAny(AsObject(A), &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
  if (is_aij) converted_.reset();
  else if (change != Change::None) PetscCall(ConvertToAij(A, &converted_));
  const Mat aij = is_aij ? A : converted_.get();
  if (change != Change::None) version_.values = ++last_version;
  if (change == Change::Pattern) {
    version_.pattern = version_.values;
    block_ = block <= OperatorSettings::kLargestBlock ? int(block) : 1;
    for (Side &side : sides_) side.analysis.reset();
  }

  if (place.group().gathers()) {
    if (change != Change::None) PetscCall(GatherMatrix(place, aij, change, &gathered_, &outside_));
    corner_ = gathered_.view();
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(GetDiagonalBlock(aij, &corner));
  PetscCall(own_.Get(exec, corner, change)); // even if it is unchanged, since PETSc may move its arrays
  corner_ = own_.view();
  PetscCall(own_.Restore());
  if (change != Change::None && place.everyone().are_several()) PetscCall(GetOutsideEntries(exec, aij, &outside_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

Analysis &Resident::analysis(Place &place, Operation operation) {
  const bool is_plain = operation == Operation::Plain;
  auto &[analysis, version] = sides_[is_plain ? 0 : 1];
  const bool is_current = analysis && version.values == version_.values;
  const Share plain{corner_, &outside_};
  if (!is_plain && !is_current) transposed_.emplace(place.executor(), place.leaders(), plain);
  const Share share = is_plain ? plain : transposed_->view();

  if (is_current) analysis->follow(share);
  else if (analysis) analysis->update(share);
  else analysis.emplace(place.executor(), place.leaders(), share, block_);
  version = version_;
  return *analysis;
}

} // namespace slant::automatic
