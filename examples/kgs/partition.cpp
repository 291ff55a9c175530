#include "partition.hpp"

#include <algorithm>

namespace {

// The reals from one number of a field to the next. A complex PETSc holds a real field as complex numbers too.
int StrideOf(int parts) { return parts == 1 ? int(sizeof(PetscScalar) / sizeof(PetscReal)) : 1; }

} // namespace

PetscErrorCode Partition::SetUp(const Triple &size) {
  std::vector<PetscInt> factors;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank_));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks_));
  size_ = size;
  for (PetscInt rest = ranks_, factor = 2; rest > 1; ++factor)
    for (; rest % factor == 0; rest /= factor) factors.insert(factors.begin(), factor);
  for (const PetscInt factor : factors) { // each cuts the pieces' longest side, and x last
    int longest = 2;
    for (int axis = 1; axis >= 0; --axis)
      if (size[axis] / pieces_[axis] > size[longest] / pieces_[longest]) longest = axis;
    pieces_[longest] *= factor;
  }
  for (int axis = 0; axis < 3; ++axis)
    for (PetscInt piece = 0; piece < pieces_[axis]; ++piece)
      spans_[axis].insert(spans_[axis].end(), SpanOf(axis, piece).size, SpanOf(axis, piece));
  box_ = BoxOf(rank_);
  PetscFunctionReturn(kSuccess);
}

Partition::Span Partition::SpanOf(int axis, PetscInt piece) const {
  const auto first = [&](PetscInt64 k) { return PetscInt(k * size_[axis] / pieces_[axis]); };
  return {first(piece), first(piece + 1) - first(piece)};
}

Box Partition::BoxOf(PetscInt rank) const {
  const Span x = SpanOf(0, rank % pieces_[0]), y = SpanOf(1, rank / pieces_[0] % pieces_[1]),
             z = SpanOf(2, rank / pieces_[0] / pieces_[1]);
  return {{x.first, y.first, z.first}, {x.size, y.size, z.size}};
}

// Calls visit(start in the box's numbers, start in the whole field's, count) for each line along x.
template <class Visit>
void Partition::ForEachLine(const Box &box, int parts, const Visit &visit) const {
  for (PetscInt64 line = 0; line < box.size[1] * box.size[2]; ++line) {
    const PetscInt64 j = box.first[1] + line % box.size[1], k = box.first[2] + line / box.size[1];
    visit(parts * line * box.size[0], parts * (box.first[0] + size_[0] * (j + size_[1] * k)), parts * box.size[0]);
  }
}

PetscErrorCode Partition::Gather(Vec field, int parts, WholeField *whole) const {
  std::vector<double> share(parts * box_.points());
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(field, &values));
  for (std::size_t k = 0; k < share.size(); ++k)
    share[k] = reinterpret_cast<const PetscReal *>(values)[k * StrideOf(parts)];
  PetscCall(VecRestoreArrayRead(field, &values));
  if (rank_ > 0) {
    PetscCallMPI(MPI_Send(share.data(), int(share.size()), MPI_DOUBLE, 0, 0, PETSC_COMM_WORLD));
    PetscFunctionReturn(kSuccess);
  }
  whole->resize(std::size_t(parts) * size_[0] * size_[1] * size_[2]);
  for (PetscMPIInt rank = 0; rank < ranks_; ++rank) {
    share.resize(parts * BoxOf(rank).points());
    if (rank > 0)
      PetscCallMPI(MPI_Recv(share.data(), int(share.size()), MPI_DOUBLE, rank, 0, PETSC_COMM_WORLD, MPI_STATUS_IGNORE));
    ForEachLine(BoxOf(rank), parts, [&](PetscInt64 own, PetscInt64 natural, PetscInt count) {
      std::copy_n(share.data() + own, count, whole->data() + natural);
    });
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Partition::Scatter(const WholeField &whole, int parts, Vec field) const {
  std::vector<double> share(parts * box_.points());
  PetscScalar *values;

  PetscFunctionBeginUser;
  if (rank_ > 0)
    PetscCallMPI(MPI_Recv(share.data(), int(share.size()), MPI_DOUBLE, 0, 0, PETSC_COMM_WORLD, MPI_STATUS_IGNORE));
  for (PetscMPIInt rank = ranks_ - 1; rank_ == 0 && rank >= 0; --rank) { // its own share comes last, and stays
    share.resize(parts * BoxOf(rank).points());
    ForEachLine(BoxOf(rank), parts, [&](PetscInt64 own, PetscInt64 natural, PetscInt count) {
      std::copy_n(whole.data() + natural, count, share.data() + own);
    });
    if (rank > 0) PetscCallMPI(MPI_Send(share.data(), int(share.size()), MPI_DOUBLE, rank, 0, PETSC_COMM_WORLD));
  }
  PetscCall(VecGetArrayWrite(field, &values));
  if (parts == 1) std::copy(share.begin(), share.end(), values);
  else std::copy(share.begin(), share.end(), reinterpret_cast<PetscReal *>(values));
  PetscCall(VecRestoreArrayWrite(field, &values));
  PetscFunctionReturn(kSuccess);
}
