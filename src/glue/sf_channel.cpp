#include "glue/sf_channel.hpp"

#include "core/buffer.hpp"
#include "glue/log.hpp"

#include <petscsf.h>

#include <limits>
#include <map>

namespace slant {
namespace {

// Where a parcel lies among its sender's items.
struct Notice {
  PetscInt first, items;
};

// Otherwise items on the GPU travel through pinned memory, which needs no CUDA in PETSc.
bool MpiReadsDevice() {
#ifdef PETSC_HAVE_CUDA
  return use_gpu_aware_mpi;
#else
  return false;
#endif
}

class SfChannel final : public Channel {
public:
  SfChannel(const Executor &exec, Ranks &ranks, MPI_Comm comm, const std::vector<Parcel> &outgoing);
  SfChannel(const SfChannel &) = delete;
  SfChannel &operator=(const SfChannel &) = delete;
  ~SfChannel() override;

  const std::vector<Parcel> &incoming() const override { return incoming_; }
  void send(Way way, const void *from, void *to, std::size_t item_bytes) override;
  void begin(Way way, const Scalar *from, Scalar *to) override { start({way, MPIU_SCALAR, sizeof(Scalar), from, to}); }
  void end() override;

private:
  struct Transfer {
    Way way;
    MPI_Datatype item;
    std::size_t item_bytes;
    const void *from;
    void *to;
  };
  struct ForestDeleter {
    void operator()(PetscSF forest) const { PetscCallVoid(PetscSFDestroy(&forest)); }
  };

  PetscErrorCode Announce(MPI_Comm comm, const std::vector<PetscMPIInt> &ranks, const std::vector<Notice> &notices,
                          std::map<PetscMPIInt, Notice> *received);
  PetscErrorCode Plant(MPI_Comm comm, std::vector<PetscSFNode> &roots);
  PetscErrorCode SendAs(Transfer transfer);
  void reserve(std::size_t item_bytes);
  void start(const Transfer &transfer);
  std::size_t bytes_leaving() const { return transfer_.item_bytes * (transfer_.way == Way::Forth ? roots_ : leaves_); }
  std::size_t bytes_coming() const { return transfer_.item_bytes * (transfer_.way == Way::Forth ? leaves_ : roots_); }
  const void *source() const { return is_staged_ ? stage_.get() : transfer_.from; }
  void *target() const { return is_staged_ ? stage_.get() + bytes_leaving() : transfer_.to; }

  Executor exec_;
  Ranks &ranks_;
  bool is_staged_;
  Count roots_ = 0, leaves_ = 0;
  std::vector<Parcel> incoming_;
  std::unique_ptr<std::remove_pointer_t<PetscSF>, ForestDeleter> forest_;
  PinnedArray<char> stage_; // what leaves, and then what comes
  Transfer transfer_{};
};

// Whatever can fail on one rank alone comes before a check, and not between that and the messages.
SfChannel::SfChannel(const Executor &exec, Ranks &ranks, MPI_Comm comm, const std::vector<Parcel> &outgoing)
    : exec_(exec), ranks_(ranks), is_staged_(exec.on_device() && !MpiReadsDevice()) {
  std::vector<PetscMPIInt> receivers;
  std::vector<Notice> notices;
  for (const Parcel &parcel : outgoing) {
    if (parcel.items == 0) continue;
    receivers.push_back(parcel.rank);
    notices.push_back({PetscInt(roots_), PetscInt(parcel.items)});
    roots_ += parcel.items;
  }
  std::map<PetscMPIInt, Notice> received;
  ranks.check();
  ThrowOnError(Announce(comm, receivers, notices, &received));

  for (const auto &[rank, notice] : received) incoming_.push_back({rank, notice.items});
  leaves_ = arrivals();
  if (leaves_ > std::numeric_limits<int>::max())
    throw Error(Error::Cause::TooLarge, "a rank cannot receive " + std::to_string(leaves_) + " items at once");
  std::vector<PetscSFNode> roots;
  roots.reserve(leaves_);
  for (const auto &[rank, notice] : received)
    for (PetscInt k = 0; k < notice.items; ++k) roots.push_back({rank, notice.first + k});
  reserve(sizeof(Scalar));
  ranks.check();
  ThrowOnError(Plant(comm, roots));
}

SfChannel::~SfChannel() {
  try {
    if (is_staged_) exec_.synchronize(); // a copy may still read the stage
  } catch (const Error &) {
    // The device has failed, and its next call says so.
  }
}

PetscErrorCode SfChannel::Announce(MPI_Comm comm, const std::vector<PetscMPIInt> &ranks,
                                   const std::vector<Notice> &notices, std::map<PetscMPIInt, Notice> *received) {
  PetscMPIInt count, *senders;
  Notice *theirs;

  PetscFunctionBegin;
  PetscCall(PetscCommBuildTwoSided(comm, 2, MPIU_INT, PetscMPIInt(ranks.size()), ranks.data(), notices.data(), &count,
                                   &senders, &theirs));
  SlantCall(for (PetscMPIInt k = 0; k < count; ++k) received->emplace(senders[k], theirs[k]));
  PetscCall(PetscFree(senders));
  PetscCall(PetscFree(theirs));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SfChannel::Plant(MPI_Comm comm, std::vector<PetscSFNode> &roots) {
  PetscSF forest;

  PetscFunctionBegin;
  PetscCall(PetscSFCreate(comm, &forest));
  forest_.reset(forest);
  PetscCall(PetscSFSetGraph(forest, PetscInt(roots_), PetscInt(leaves_), nullptr, PETSC_OWN_POINTER, roots.data(),
                            PETSC_COPY_VALUES));
  PetscCall(PetscSFSetUp(forest));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SfChannel::reserve(std::size_t item_bytes) {
  const std::size_t bytes = (roots_ + leaves_) * item_bytes;
  if (!is_staged_ || bytes <= stage_.get_deleter().bytes) return;
  exec_.synchronize();
  stage_ = allocate_pinned<char>(exec_, Count(bytes));
}

void SfChannel::send(Way way, const void *from, void *to, std::size_t item_bytes) {
  reserve(item_bytes);
  exec_.synchronize();
  ranks_.check();
  ThrowOnError(SendAs({way, MPI_DATATYPE_NULL, item_bytes, from, to}));
}

PetscErrorCode SfChannel::SendAs(Transfer transfer) {
  PetscFunctionBegin;
  PetscCallMPI(MPI_Type_contiguous(int(transfer.item_bytes), MPI_BYTE, &transfer.item));
  PetscCallMPI(MPI_Type_commit(&transfer.item));
  SlantCall(start(transfer); end());
  PetscCallMPI(MPI_Type_free(&transfer.item));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void SfChannel::start(const Transfer &transfer) {
  const PetscMemType memory = exec_.on_device() && !is_staged_ ? PETSC_MEMTYPE_CUDA : PETSC_MEMTYPE_HOST;
  transfer_ = transfer;
  if (is_staged_) exec_.copy(stage_.get(), transfer.from, bytes_leaving());
  if (roots_ + leaves_ > 0) exec_.synchronize();
  const auto communicate = transfer.way == Way::Forth ? PetscSFBcastWithMemTypeBegin : PetscSFReduceWithMemTypeBegin;
  ThrowOnError(communicate(forest_.get(), transfer.item, memory, source(), memory, target(), MPI_REPLACE));
}

void SfChannel::end() {
  const auto complete = transfer_.way == Way::Forth ? PetscSFBcastEnd : PetscSFReduceEnd;
  ThrowOnError(complete(forest_.get(), transfer_.item, source(), target(), MPI_REPLACE));
  if (!is_staged_ || roots_ + leaves_ == 0) return;
  exec_.copy(transfer_.to, target(), bytes_coming());
  ThrowOnError(LogCopy(CopyWay::Down, Count(bytes_leaving())));
  ThrowOnError(LogCopy(CopyWay::Up, Count(bytes_coming())));
}

} // namespace

std::unique_ptr<Channel> make_sf_channel(const Executor &exec, Ranks &ranks, MPI_Comm comm,
                                         const std::vector<Parcel> &outgoing) {
  return std::make_unique<SfChannel>(exec, ranks, comm, outgoing);
}

} // namespace slant
