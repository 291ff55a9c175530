// Every loop gathers: a node computes the fluxes through all its faces and writes only its own values.
#include "scheme.hpp"

#include "flux.hpp"

#include <algorithm>
#include <limits>

namespace {

// Harten's fix, in speeds of sound. The Jacobian's larger one keeps its diagonal blocks strong enough for sweeps.
constexpr PetscReal kFluxFloor = 0.05, kJacobianFloor = 0.3;

constexpr void Add(const Conserved &term, Conserved *sum) {
  for (int k = 0; k < kFields; ++k) (*sum)[k] += term[k];
}

// Adds (a + sign * b) / 2.
constexpr void AddMean(const Block &a, PetscReal sign, const Block &b, Block *sum) {
  for (int row = 0; row < kFields; ++row)
    for (int column = 0; column < kFields; ++column)
      (*sum)[row][column] += (a[row][column] + sign * b[row][column]) / 2;
}

// Where an entry of node i's rows stands among the COO values, which go row by row. Its blocks go by rising
// neighbour, with the diagonal one in its place, so that PETSc has little or nothing to permute.
constexpr PetscInt64 EntryIndex(const Node &node, PetscInt i, PetscInt block, int row, int column) {
  const PetscInt64 blocks_before = node.first_link + i, blocks = node.end_link - node.first_link + 1;
  return (blocks_before * kFields + row * blocks + block) * kFields + column;
}

constexpr void StoreBlock(const Block &values, const Node &node, PetscInt i, PetscInt block, PetscScalar *entries) {
  for (int row = 0; row < kFields; ++row)
    for (int column = 0; column < kFields; ++column)
      entries[EntryIndex(node, i, block, row, column)] = values[row][column];
}

// A node's gradient is its four derivatives by x, then those by y.
constexpr Primitive Slope(const PetscScalar *gradients, PetscInt node, Point span) {
  const Primitive by_x = Load(gradients, 2 * node), by_y = Load(gradients, 2 * node + 1);
  Primitive slope{};
  for (int k = 0; k < kFields; ++k) slope[k] = Dot({by_x[k], by_y[k]}, span);
  return slope;
}

PetscErrorCode CreateJacobian(const Dual &dual, PetscInt entries, Mat *A) {
  const auto size = PetscInt(dual.nodes.size());
  std::vector<PetscInt> rows(entries), columns(entries), neighbours;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < size; ++i) {
    const Node &node = dual.nodes[i];
    neighbours.assign(1, i);
    for (PetscInt l = node.first_link; l < node.end_link; ++l) neighbours.push_back(dual.links[l].neighbour);
    std::sort(neighbours.begin(), neighbours.end());
    for (PetscInt block = 0; block < PetscInt(neighbours.size()); ++block)
      for (int row = 0; row < kFields; ++row)
        for (int column = 0; column < kFields; ++column) {
          rows[EntryIndex(node, i, block, row, column)] = kFields * dual.global[i] + row;
          columns[EntryIndex(node, i, block, row, column)] = kFields * dual.global[neighbours[block]] + column;
        }
  }
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, kFields * size, kFields * size, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetBlockSize(*A, kFields));
  PetscCall(MatSetType(*A, MATBDIA));
  PetscCall(MatSetFromOptions(*A));
  PetscCall(MatSetPreallocationCOO(*A, entries, rows.data(), columns.data()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateVector(MPI_Comm comm, PetscInt size, VecType type, Vec *vector) {
  PetscFunctionBeginUser;
  PetscCall(VecCreate(comm, vector));
  PetscCall(VecSetSizes(*vector, size, PETSC_DETERMINE));
  PetscCall(VecSetType(*vector, type));
  PetscFunctionReturn(kSuccess);
}

// Points to the items themselves, or owns a copy of them on the GPU.
template <class Item>
PetscErrorCode Place(const std::vector<Item> &items, [[maybe_unused]] bool on_gpu, std::shared_ptr<const Item> *array) {
  PetscFunctionBeginUser;
  array->reset(items.data(), [](const Item *) {});
#ifdef __CUDACC__
  if (on_gpu) {
    Item *copy;
    PetscCallCUDA(cudaMalloc(&copy, items.size() * sizeof(Item)));
    array->reset(copy, [](Item *memory) { PetscCallCUDAVoid(cudaFree(memory)); });
    PetscCallCUDA(cudaMemcpy(copy, items.data(), items.size() * sizeof(Item), cudaMemcpyHostToDevice));
  }
#endif
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode EstimateNoise(const Dual &dual, const Primitive &free_stream, PetscReal *noise) {
  PetscReal squares = 0;

  PetscFunctionBeginUser;
  for (const Link &link : dual.links)
    for (const PetscReal flux : Flux(free_stream, link.normal)) squares += flux * flux;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPIU_REAL, MPI_SUM, PETSC_COMM_WORLD));
  *noise = 10 * PETSC_MACHINE_EPSILON * std::sqrt(squares);
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode Scheme::Field::Create(DM plex, const Dual &dual, Quantity quantity, VecType type) {
  PetscFunctionBeginUser;
  PetscCall(CreateNodalDM(plex, dual, {quantity}, dm.address()));
  PetscCall(DMSetVecType(dm, type));
  PetscCall(DMCreateGlobalVector(dm, own.address()));
  PetscCall(DMCreateLocalVector(dm, local.address()));
  PetscCall(Exchange()); // the first one plans the others
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::Field::Exchange() const { return DMGlobalToLocal(dm, own, INSERT_VALUES, local); }

PetscErrorCode Scheme::Create(DM plex, const Dual &dual, const Primitive &free_stream) {
  const auto entries = PetscInt((dual.nodes.size() + dual.links.size()) * kFields * kFields);
  VecType type;

  PetscFunctionBeginUser;
  size_ = PetscInt(dual.nodes.size());
  free_stream_ = free_stream;
  PetscCall(CreateJacobian(dual, entries, jacobian_.address()));
  PetscCall(MatGetVecType(jacobian_, &type));
  PetscCall(primitive_.Create(plex, dual, {"Primitive", kFields}, type));
  PetscCall(gradient_.Create(plex, dual, {"Gradient", 2 * kFields}, type));
  PetscCall(CreateVector(PETSC_COMM_WORLD, size_, type, scratch_.address()));
  PetscCall(CreateVector(PETSC_COMM_SELF, entries, type, entries_.address()));
  PetscCall(IsOnGpu(primitive_.local, &is_on_gpu_));
  PetscCall(Place(dual.nodes, is_on_gpu_, &nodes_));
  PetscCall(Place(dual.links, is_on_gpu_, &links_));
  PetscCall(EstimateNoise(dual, free_stream, &noise_));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::CreateState(Vec *state) const {
  const Conserved uniform = ToConserved(free_stream_);
  const auto fill = LOOP_BODY(PetscInt i, PetscScalar * u) { Store(uniform, u, i); };

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(jacobian_, state, nullptr));
  PetscCall(ForEach(size_, fill, Write{*state}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::ComputeResidual(Vec state, Vec residual, PetscReal *norm) {
  const Node *nodes = nodes_.get();
  const Link *links = links_.get();
  const Primitive free_stream = free_stream_;
  PetscReal faults;

  const auto convert = LOOP_BODY(PetscInt i, const PetscScalar *u, PetscScalar *w, PetscScalar *is_faulty) {
    const Primitive here = ToPrimitive(Load(u, i));
    Store(here, w, i);
    is_faulty[i] = !IsPhysical(here);
  };

  const auto differentiate = LOOP_BODY(PetscInt i, const PetscScalar *w, PetscScalar *gradients) {
    const Primitive here = Load(w, i);
    Primitive by_x{}, by_y{};
    for (PetscInt l = nodes[i].first_link; l < nodes[i].end_link; ++l) {
      const Primitive there = Load(w, links[l].neighbour);
      for (int k = 0; k < kFields; ++k) {
        by_x[k] += links[l].weight.x * (there[k] - here[k]);
        by_y[k] += links[l].weight.y * (there[k] - here[k]);
      }
    }
    Store(by_x, gradients, 2 * i);
    Store(by_y, gradients, 2 * i + 1);
  };

  const auto balance = LOOP_BODY(PetscInt i, const PetscScalar *w, const PetscScalar *gradients, PetscScalar *r) {
    const Node node = nodes[i];
    const Primitive here = Load(w, i);
    Conserved sum{0, here[kPressure] * node.wall.x, here[kPressure] * node.wall.y, 0};
    if (!node.far_field.IsZero()) Add(RoeFlux(here, free_stream, node.far_field, kFluxFloor), &sum);
    for (PetscInt l = node.first_link; l < node.end_link; ++l) {
      const Link link = links[l];
      const Primitive there = Load(w, link.neighbour);
      const Primitive left = Reconstruct(here, there, Slope(gradients, i, link.span));
      const Primitive right = Reconstruct(there, here, Slope(gradients, link.neighbour, link.span * -1));
      Add(RoeFlux(left, right, link.normal, kFluxFloor), &sum);
    }
    Store(sum, r, i);
  };

  PetscFunctionBeginUser;
  *norm = std::numeric_limits<PetscReal>::infinity();
  PetscCall(ForEach(size_, convert, Read{state}, Write{primitive_.own}, Write{scratch_}));
  PetscCall(VecNorm(scratch_, NORM_1, &faults));
  if (faults > 0) PetscFunctionReturn(kSuccess);
  PetscCall(primitive_.Exchange());
  PetscCall(ForEach(size_, differentiate, Read{primitive_.local}, Write{gradient_.own}));
  PetscCall(gradient_.Exchange());
  PetscCall(ForEach(size_, balance, Read{primitive_.local}, Read{gradient_.local}, Write{residual}));
  PetscCall(VecNorm(residual, NORM_2, norm));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::AssembleJacobian(PetscReal cfl) {
  const Node *nodes = nodes_.get();
  const Link *links = links_.get();
  const Primitive free_stream = free_stream_;

  const auto linearise = LOOP_BODY(PetscInt i, const PetscScalar *w, PetscScalar *entries) {
    const Node node = nodes[i];
    const Primitive here = Load(w, i);
    Block diagonal{};
    PetscInt lower_blocks = 0;
    PetscReal outflow = 0; // V/dt at a CFL number of 1
    const auto add_face = [&](const Primitive &there, Point normal) {
      const Waves own(here, normal);
      const Block damping = Dissipation(here, there, normal, kJacobianFloor);
      AddMean(own.Matrix(), 1, damping, &diagonal);
      outflow += own.length * FastestWave(here, own.direction) / 2;
      return damping;
    };

    if (!node.far_field.IsZero()) add_face(free_stream, node.far_field);
    for (PetscInt l = node.first_link; l < node.end_link; ++l) {
      const Primitive there = Load(w, links[l].neighbour);
      Block coupling{};
      AddMean(Waves(there, links[l].normal).Matrix(), -1, add_face(there, links[l].normal), &coupling);
      const bool is_lower = links[l].neighbour < i;
      lower_blocks += is_lower;
      StoreBlock(coupling, node, i, l - node.first_link + !is_lower, entries);
    }
    const Conserved pressure = PressureDerivative(Velocity(here));
    for (int k = 0; k < kFields; ++k) {
      diagonal[1][k] += node.wall.x * pressure[k];
      diagonal[2][k] += node.wall.y * pressure[k];
      diagonal[k][k] += outflow / cfl;
    }
    StoreBlock(diagonal, node, i, lower_blocks, entries);
  };
  const auto insert = [&](const PetscScalar *entries) { return MatSetValuesCOO(jacobian_, entries, INSERT_VALUES); };

  PetscFunctionBeginUser;
  PetscCall(ForEach(size_, linearise, Read{primitive_.local}, Write{entries_}));
  PetscCall(WithArrays(insert, Read{entries_}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::Advance(Vec state, PetscReal share, Vec change, Vec next, PetscReal *largest) const {
  // To move a shock by several cells, the linearisation piles the whole change on the nodes where the shock is now.
  constexpr PetscReal kLargestChange = 0.3;
  const auto advance = LOOP_BODY(PetscInt i, const PetscScalar *states, const PetscScalar *changes, PetscScalar *out,
                                 PetscScalar *sizes) {
    Conserved u = Load(states, i);
    const Primitive w = ToPrimitive(u);
    const Conserved du = Load(changes, i), by_u = PressureDerivative(Velocity(w));
    PetscReal dp = 0;
    for (int k = 0; k < kFields; ++k) dp += by_u[k] * du[k];
    const PetscReal size =
        std::fabs(share) * std::max(std::fabs(du[kDensity]) / w[kDensity], std::fabs(dp) / w[kPressure]);
    const PetscReal step = size > kLargestChange ? share * kLargestChange / size : share;
    for (int k = 0; k < kFields; ++k) u[k] += step * du[k];
    Store(u, out, i);
    sizes[i] = size;
  };

  PetscFunctionBeginUser;
  PetscCall(ForEach(size_, advance, Read{state}, Read{change}, Write{next}, Write{scratch_}));
  PetscCall(VecNorm(scratch_, NORM_INFINITY, largest));
  PetscFunctionReturn(kSuccess);
}
