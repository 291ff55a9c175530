// The way of arrays between the ranks of a group and their leader's executor. Each rank passes its part piece by piece
// through memory that all share, from which the GPU copies. So all ranks work at once, and no array is held twice.
#pragma once

#include "core/executor.hpp"
#include "glue/petsc.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace slant::automatic {

// All of it is collective on the ranks of one node. The executor is the host's but on the first of them.
class Relay {
public:
  // Where each rank's items begin in the whole array, and then their number.
  using Starts = std::vector<Count>;

  Relay() = default;
  Relay(const Relay &) = delete;
  Relay &operator=(const Relay &) = delete;
  ~Relay();

  PetscErrorCode Open(MPI_Comm members, const Executor &exec);
  int member() const { return member_; }
  PetscErrorCode FindStarts(Count own_items, Starts *starts) const;

  // write(first, count, piece) puts so many of this rank's items, from the first that it is given, into the piece.
  template <class T, class Write>
  PetscErrorCode CollectFrom(const Starts &starts, const Write &write, T *whole, int each = 1) const {
    const auto handle = [&](Count first, Count count, void *piece) { write(first, count, static_cast<T *>(piece)); };
    return Pass(true, starts, each * Count(sizeof(T)), handle, reinterpret_cast<char *>(whole));
  }
  // An item has `each` values.
  template <class T>
  PetscErrorCode Collect(const Starts &starts, const T *own, T *whole, int each = 1) const {
    const auto write = [&](Count first, Count count, T *piece) {
      std::copy_n(own + first * each, count * each, piece);
    };
    return CollectFrom(starts, write, whole, each);
  }
  PetscErrorCode Distribute(const Starts &starts, const Scalar *whole, Scalar *own) const;

private:
  using Handler = std::function<void(Count first, Count count, void *piece)>;
  struct Piece {
    Count first, count; // among a rank's own items
    char *memory;
  };

  Piece piece(const Starts &starts, Count item_bytes, Count round, int member) const;
  PetscErrorCode Pass(bool to_leader, const Starts &starts, Count item_bytes, const Handler &handle, char *whole) const;
  PetscErrorCode Meet() const;

  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Win window_ = MPI_WIN_NULL;
  PetscMPIInt member_ = 0, members_ = 1;
  Executor exec_ = Executor::host();
  char *slots_ = nullptr; // two for each rank, which take turns
  std::optional<PinnedRange> pinned_;
};

} // namespace slant::automatic
