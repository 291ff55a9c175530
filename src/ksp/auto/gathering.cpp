#include "ksp/auto/gathering.hpp"

#include "glue/local_csr.hpp"
#include "glue/outside.hpp"
#include "ksp/auto/merged_rows.hpp"

namespace slant::automatic {
namespace {

// Only the leader has room.
template <class T>
PetscErrorCode MakeRoom(Place &place, Count size, Buffer<T> *whole) {
  PetscFunctionBegin;
  if (place.group().leads() && whole->size() != size) SlantCall(*whole = {}, *whole = {place.executor(), size});
  SlantCall(place.everyone().check());
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <class T>
PetscErrorCode GatherArray(Place &place, const Relay::Starts &starts, const Buffer<T> &own, Buffer<T> *whole,
                           int each = 1) {
  PetscFunctionBegin;
  PetscCall(MakeRoom(place, starts.back() * each, whole));
  PetscCall(place.relay().Collect(starts, own.data(), whole->data(), each));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatherPattern(Place &place, const MergedRows &own, const Relay::Starts &entries, OwnedCsr *corner) {
  const Relay &relay = place.relay();
  const auto write_ends = [&](Count first, Count count, CsrIndex *piece) {
    own.write_ends(first, count, CsrIndex(entries[relay.member()]), piece);
  };
  const auto write_columns = [&](Count first, Count count, Index *piece) { own.write_columns(first, count, piece); };
  const bool leads = place.group().leads();

  PetscFunctionBegin;
  PetscCall(MakeRoom(place, place.rows() + 1, &corner->row_start));
  PetscCall(MakeRoom(place, entries.back(), &corner->column));
  PetscCall(relay.CollectFrom(place.row_starts(), write_ends, corner->row_start.data() + leads));
  PetscCall(relay.CollectFrom(entries, write_columns, corner->column.data()));
  if (leads) SlantCall(place.executor().zero(corner->row_start.data(), sizeof(CsrIndex)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatherRows(Place &place, const MergedRows &own, Change change, OwnedCsr *corner, Entries *outside) {
  const auto write_values = [&](Count first, Count count, Scalar *piece) { own.write_values(first, count, piece); };
  Relay::Starts inside, beyond;

  PetscFunctionBegin;
  SlantCall(place.everyone().check());
  PetscCall(place.relay().FindStarts(own.entries(), &inside));
  PetscCall(place.relay().FindStarts(own.outside().size(), &beyond));
  PetscCheck(inside.back() <= std::numeric_limits<CsrIndex>::max(), PETSC_COMM_SELF, PETSC_ERR_MEM,
             "The ranks have too many entries to gather");
  if (change == Change::Pattern) PetscCall(GatherPattern(place, own, inside, corner));
  PetscCall(MakeRoom(place, inside.back(), &corner->value));
  PetscCall(place.relay().CollectFrom(inside, write_values, corner->value.data()));
  if (place.group().count() == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GatherArray(place, beyond, own.outside().row, &outside->row));
  PetscCall(GatherArray(place, beyond, own.outside().column, &outside->column));
  PetscCall(GatherArray(place, beyond, own.outside().value, &outside->value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace

PetscErrorCode GatherMatrix(Place &place, Mat A, Change change, OwnedCsr *corner, Entries *outside) {
  std::optional<MergedRows> merged;
  Entries own_outside;
  LocalCsr csr;
  Mat block;

  PetscFunctionBegin;
  PetscCall(GetDiagonalBlock(A, &block));
  PetscCall(GetOutsideEntries(Executor::host(), A, &own_outside));
  PetscCall(csr.Get(Executor::host(), block));
  SlantCall(merged.emplace(Share{csr.view(), &own_outside}, place.everyone().own(), place.group().new_addresses()));
  PetscCall(GatherRows(place, *merged, change, corner, outside));
  PetscCall(csr.Restore());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatherModes(Place &place, amg::Modes *modes) {
  const Buffer<Scalar> own = std::move(modes->value);
  if (modes->count == 0) return PETSC_SUCCESS;
  return GatherArray(place, place.row_starts(), own, &modes->value, modes->count);
}

} // namespace slant::automatic
