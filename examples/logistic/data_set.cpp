#include "data_set.hpp"

#include "memory.hpp"
#include "output.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <stdexcept>

namespace {

constexpr PetscInt kMostBins = 1 << 20;
// A feature takes a place in a dozen vectors, and an entry in three copies of the matrix.
constexpr PetscInt64 kFeatureVectors = 12, kExampleVectors = 6, kEntriesPerFeature = 3;

struct World {
  PetscMPIInt rank, ranks;
};

// The batches that were dealt to this rank: number b went to rank b mod ranks.
struct Hand {
  std::deque<Examples> batches;
  PetscInt64 dealt = 0, examples = 0, entries = 0; // on all ranks
};

template <class Pass>
PetscErrorCode PassArrays(Examples &batch, const Pass &pass) {
  PetscFunctionBeginUser;
  PetscCallMPI(pass(batch.label.data(), int(batch.label.size()), MPI_INT));
  PetscCallMPI(pass(batch.start.data(), int(batch.start.size()), MPIU_INT));
  PetscCallMPI(pass(batch.feature.data(), int(batch.feature.size()), MPIU_INT));
  PetscCallMPI(pass(batch.value.data(), int(batch.value.size()), MPIU_SCALAR));
  PetscFunctionReturn(kSuccess);
}

// Gives every rank's batch the sizes of the root's.
PetscErrorCode ShareSizes(PetscMPIInt root, Examples &batch) {
  std::array sizes{int(batch.label.size()), int(batch.value.size())};

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Bcast(sizes.data(), int(sizes.size()), MPI_INT, root, PETSC_COMM_WORLD));
  batch.label.resize(sizes[0]);
  batch.start.resize(sizes[0] + 1);
  batch.feature.resize(sizes[1]);
  batch.value.resize(sizes[1]);
  PetscFunctionReturn(kSuccess);
}

void RequireRoomForShare(const Hand &hand, World world) {
  const double entries = double(hand.entries) / world.ranks;
  RequireMemory("a rank's share of the data", 2 * entries * (sizeof(PetscInt) + sizeof(PetscScalar)) +
                                                  double(hand.examples) * (sizeof(Label) + 2 * sizeof(PetscInt)));
  if (hand.examples > std::numeric_limits<int>::max()) throw std::runtime_error("there are 2^31 examples or more");
}

// Settles the features if they are left open.
PetscErrorCode Deal(const DataFile &file, World world, PetscInt *features, Hand *hand) {
  const bool is_open = *features == PETSC_DECIDE;
  std::optional<LibsvmReader> reader;

  PetscFunctionBeginUser;
  for (;; ++hand->dealt) {
    const auto holder = PetscMPIInt(hand->dealt % world.ranks);
    Examples batch;
    PetscCall(OnFirstRank(file.path, [&] {
      if (!reader) reader.emplace(file.path, file.is_zero_based, is_open ? kMostFeatures : *features);
      RequireRoomForShare(*hand, world);
      batch = reader->ReadBatch();
      if (is_open) *features = reader->features();
      if (batch.label.empty() && hand->dealt == 0) throw std::runtime_error("there are no examples");
    }));
    PetscCall(ShareSizes(0, batch));
    if (batch.label.empty()) break;
    hand->examples += PetscInt64(batch.label.size());
    hand->entries += PetscInt64(batch.value.size());
    if (holder != 0 && (world.rank == 0 || world.rank == holder))
      PetscCall(PassArrays(batch, [&](void *array, int count, MPI_Datatype type) {
        return world.rank == 0 ? MPI_Send(array, count, type, holder, 0, PETSC_COMM_WORLD)
                               : MPI_Recv(array, count, type, 0, 0, PETSC_COMM_WORLD, MPI_STATUS_IGNORE);
      }));
    if (world.rank == holder) hand->batches.push_back(batch); // a copy has no spare capacity
  }
  PetscCall(ShareFromFirstRank(features));
  PetscFunctionReturn(kSuccess);
}

// Counts the entries in bins of features, so that no rank needs an array for all, and cuts between bins. Gives the
// entries of each rank.
PetscErrorCode CutFeatures(const Hand &hand, World world, DataSet *data, std::vector<PetscInt64> *shares) {
  const PetscInt64 dimension = data->space.dimension();
  const auto width = PetscInt(dimension / kMostBins + 1);
  std::vector<PetscInt64> bins((dimension + width - 1) / width);

  PetscFunctionBeginUser;
  for (const Examples &batch : hand.batches)
    for (const PetscInt feature : batch.feature) ++bins[feature / width];
  if (!bins.empty())
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, bins.data(), int(bins.size()), MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  if (data->space.has_bias()) bins.back() += hand.examples;
  data->entries = std::accumulate(bins.begin(), bins.end(), PetscInt64(0));

  const PetscInt64 idle_work = kEntriesPerFeature * width, work = data->entries + idle_work * PetscInt64(bins.size());
  PetscInt64 before = 0, end = 0;
  data->cuts.assign(world.ranks + 1, 0);
  shares->assign(world.ranks, 0);
  for (const PetscInt64 entries : bins) { // each goes to the rank whose equal part of the work holds its middle
    const PetscInt64 owner = (before + (entries + idle_work) / 2) * world.ranks / work;
    before += entries + idle_work;
    end = std::min(end + width, dimension);
    data->cuts[owner + 1] = PetscInt(end);
    (*shares)[owner] += entries;
  }
  for (PetscMPIInt r = 0; r < world.ranks; ++r) data->cuts[r + 1] = std::max(data->cuts[r + 1], data->cuts[r]);
  data->own_features = data->cuts[world.rank + 1] - data->cuts[world.rank];
  data->largest_share = *std::max_element(shares->begin(), shares->end());
  PetscFunctionReturn(kSuccess);
}

void AppendRange(const Examples &batch, const FeatureSpace &space, PetscInt first, PetscInt end, Examples *share) {
  const bool owns_bias = first <= space.features && space.features < end;
  const PetscInt *const features = batch.feature.data();
  share->label.insert(share->label.end(), batch.label.begin(), batch.label.end());
  for (std::size_t i = 0; i < batch.label.size(); ++i) {
    const PetscInt *const row_end = features + batch.start[i + 1];
    for (auto *at = std::lower_bound(features + batch.start[i], row_end, first); at < row_end && *at < end; ++at) {
      share->feature.push_back(*at - first);
      share->value.push_back(batch.value[at - features]);
    }
    if (owns_bias) {
      share->feature.push_back(space.features - first);
      share->value.push_back(space.bias);
    }
    share->start.push_back(PetscInt(share->value.size()));
  }
}

// Empties the hand.
PetscErrorCode CollectShare(Hand &hand, World world, PetscInt64 entries, DataSet *data) {
  PetscFunctionBeginUser;
  data->share.feature.reserve(entries);
  data->share.value.reserve(entries);
  for (PetscInt64 number = 0; number < hand.dealt; ++number) {
    const auto holder = PetscMPIInt(number % world.ranks);
    Examples batch;
    if (world.rank == holder) {
      batch = std::move(hand.batches.front());
      hand.batches.pop_front();
    }
    PetscCall(ShareSizes(holder, batch));
    PetscCall(PassArrays(batch, [&](void *array, int count, MPI_Datatype type) {
      return MPI_Bcast(array, count, type, holder, PETSC_COMM_WORLD);
    }));
    AppendRange(batch, data->space, data->cuts[world.rank], data->cuts[world.rank + 1], &data->share);
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode ReadDataSet(const DataFile &file, FeatureSpace space, const StorageTypes &types, DataSet *data) {
  World world;
  Hand hand;
  std::vector<PetscInt64> shares;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &world.rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &world.ranks));
  PetscCall(Deal(file, world, &space.features, &hand));
  data->space = space;
  PetscCall(CutFeatures(hand, world, data, &shares));
  const double copies = types.mat == MATAIJ ? 1 : 2.25; // packing the transpose sorts all entries
  const Footprint footprint{
      copies * double(data->largest_share) * world.ranks,
      double(kFeatureVectors * space.dimension() + (kExampleVectors + 2 * world.ranks) * hand.examples),
      double(data->largest_share)};
  PetscCall(CheckFits(file.path + ", with " + std::to_string(space.features) + " features and " +
                          std::to_string(data->entries) + " entries,",
                      footprint, types.vec.c_str()));
  PetscCall(CollectShare(hand, world, shares[world.rank], data));
  PetscFunctionReturn(kSuccess);
}
