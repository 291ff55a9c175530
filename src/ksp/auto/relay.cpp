#include "ksp/auto/relay.hpp"

#include "glue/log.hpp"

#include <numeric>

namespace slant::automatic {
namespace {

constexpr Count kSlotBytes = 1 << 19;

} // namespace

Relay::~Relay() {
  pinned_.reset();
  if (window_ == MPI_WIN_NULL) return;
  (void)MPI_Win_unlock_all(window_); // a destructor has no one to tell
  (void)MPI_Win_free(&window_);
}

PetscErrorCode Relay::Open(MPI_Comm members, const Executor &exec) {
  MPI_Aint bytes;
  PetscMPIInt unit;

  PetscFunctionBegin;
  comm_ = members, exec_ = exec;
  PetscCallMPI(MPI_Comm_rank(comm_, &member_));
  PetscCallMPI(MPI_Comm_size(comm_, &members_));
  PetscCallMPI(MPI_Win_allocate_shared(member_ == 0 ? 2 * kSlotBytes * members_ : 0, 1, MPI_INFO_NULL, comm_, &slots_,
                                       &window_));
  PetscCallMPI(MPI_Win_lock_all(MPI_MODE_NOCHECK, window_));
  PetscCallMPI(MPI_Win_shared_query(window_, 0, &bytes, &unit, &slots_));
  pinned_.emplace(exec, slots_, bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Relay::FindStarts(Count own_items, Starts *starts) const {
  PetscFunctionBegin;
  SlantCall(starts->assign(members_ + 1, 0));
  PetscCallMPI(MPI_Allgather(&own_items, 1, MPI_INT64_T, starts->data() + 1, 1, MPI_INT64_T, comm_));
  std::partial_sum(starts->begin(), starts->end(), starts->begin());
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Relay::Distribute(const Starts &starts, const Scalar *whole, Scalar *own) const {
  const auto read = [&](Count first, Count count, void *piece) {
    std::copy_n(static_cast<Scalar *>(piece), count, own + first);
  };
  return Pass(false, starts, sizeof(Scalar), read, reinterpret_cast<char *>(const_cast<Scalar *>(whole)));
}

Relay::Piece Relay::piece(const Starts &starts, Count item_bytes, Count round, int member) const {
  const Count each = kSlotBytes / item_bytes, items = starts[member + 1] - starts[member];
  const Count first = std::min(round * each, items);
  return {first, std::min(each, items - first), slots_ + (2 * Count(member) + round % 2) * kSlotBytes};
}

// The ranks meet once a round. By then the leader's copies have ended, so the slots of the round before are free. A
// leader whose copies fail still comes to every meeting.
PetscErrorCode Relay::Pass(bool to_leader, const Starts &starts, Count item_bytes, const Handler &handle,
                           char *whole) const {
  const PetscLogEvent event = to_leader ? events.upload : events.download;
  PetscErrorCode status = PETSC_SUCCESS;
  Count longest = 0;
  const auto on_leader = [&](const auto &work) {
    if (member_ == 0 && status == PETSC_SUCCESS) status = RunLogged(Executor::host(), 0, work);
  };
  const auto copy_all = [&](Count round) {
    for (int member = 0; member < members_; ++member) {
      const auto [first, count, memory] = piece(starts, item_bytes, round, member);
      char *const part = whole + (starts[member] + first) * item_bytes;
      exec_.copy(to_leader ? part : memory, to_leader ? memory : part, count * item_bytes);
    }
  };

  PetscFunctionBegin;
  if (exec_.on_device()) PetscCall(PetscLogEventBegin(event, 0, 0, 0, 0));
  for (int member = 0; member < members_; ++member) longest = std::max(longest, starts[member + 1] - starts[member]);
  for (Count round = 0; round < ceil_div(longest, kSlotBytes / item_bytes); ++round) {
    const auto [first, count, memory] = piece(starts, item_bytes, round, member_);
    if (to_leader) handle(first, count, memory);
    else on_leader([&] { copy_all(round); });
    on_leader([&] { exec_.synchronize(); });
    PetscCall(Meet());
    if (to_leader) on_leader([&] { copy_all(round); });
    else handle(first, count, memory);
  }
  on_leader([&] { exec_.synchronize(); });
  PetscCall(Meet());
  PetscCall(status);
  if (!exec_.on_device()) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLogEventEnd(event, 0, 0, 0, 0));
  PetscCall(LogCopy(to_leader ? CopyWay::Up : CopyWay::Down, starts.back() * item_bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Relay::Meet() const {
  PetscFunctionBegin;
  PetscCallMPI(MPI_Win_sync(window_));
  PetscCallMPI(MPI_Barrier(comm_));
  PetscCallMPI(MPI_Win_sync(window_));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
