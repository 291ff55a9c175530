// Every loop gathers: a node computes the fluxes through all its faces and writes only its own values.
#include "scheme.hpp"

#include "exterior.hpp"
#include "loop.hpp"
#include "objects.hpp"
#include "reconstruction.hpp"

#include <algorithm>
#include <limits>

namespace {

// Above the flux's own floors, which keeps the diagonal blocks strong enough for sweeps, and full steps from
// overshooting.
constexpr PetscReal kJacobianFloor = 0.3;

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

// Differences of pressure, and so the fluxes of momentum, fall as the square of a low speed, and the others only as
// the speed. Unscaled, they would be lost in the norm and left unsolved.
Conserved EquationScales(PetscReal speed) {
  const PetscReal scale = 1 / std::min(speed, 1.0);
  return {1, scale, scale, 1};
}

constexpr void StoreBlock(const Block &values, const Conserved &scales, const Node &node, PetscInt i, PetscInt block,
                          PetscScalar *entries) {
  for (int row = 0; row < kFields; ++row)
    for (int column = 0; column < kFields; ++column)
      entries[EntryIndex(node, i, block, row, column)] = scales[row] * values[row][column];
}

// Adds `coupling` times the derivative of the state outside an opening by that within, from finite differences.
template <class Outside>
HOST_DEVICE void AddReflection(Gas gas, const Block &coupling, const Primitive &inside, const Outside &outside,
                               Block *sum) {
  const Conserved u = gas.ToConserved(inside), base = gas.ToConserved(outside(gas.ToPrimitive(u)));
  const PetscReal step = 1e-8 * std::min(inside[kDensity], inside[kPressure]);
  for (int column = 0; column < kFields; ++column) {
    Conserved shifted = u;
    shifted[column] += step;
    const Conserved moved = gas.ToConserved(outside(gas.ToPrimitive(shifted)));
    for (int row = 0; row < kFields; ++row)
      for (int k = 0; k < kFields; ++k) (*sum)[row][column] += coupling[row][k] * (moved[k] - base[k]) / step;
  }
}

// A node's gradient is its four derivatives by x, those by y, and the strength of any shock beside it.
constexpr PetscInt kShockSlot = 2 * kFields, kGradientWidth = kShockSlot + 1;

constexpr Primitive Slope(const PetscScalar *gradients, PetscInt node, Point span) {
  const PetscScalar *gradient = gradients + kGradientWidth * node;
  const Primitive by_x = Load(gradient, 0), by_y = Load(gradient, 1);
  Primitive slope{};
  for (int k = 0; k < kFields; ++k) slope[k] = Dot({by_x[k], by_y[k]}, span);
  return slope;
}

constexpr PetscReal ShockAt(const PetscScalar *gradients, PetscInt node, PetscInt neighbour) {
  return std::max(gradients[kGradientWidth * node + kShockSlot], gradients[kGradientWidth * neighbour + kShockSlot]);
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

// The dissipation and the scales each divide the rounding errors of the pressure by a low speed.
PetscErrorCode EstimateNoise(const Dual &dual, const FreeStream &free_stream, PetscReal speed, PetscReal *noise) {
  const Primitive state = free_stream.State();
  PetscReal squares = 0;

  PetscFunctionBeginUser;
  for (const Link &link : dual.links)
    for (const PetscReal flux : Flux(free_stream.gas, state, link.normal)) squares += flux * flux;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPIU_REAL, MPI_SUM, PETSC_COMM_WORLD));
  *noise = 10 * PETSC_MACHINE_EPSILON * std::sqrt(squares) / std::min(speed, 1.0);
  PetscFunctionReturn(kSuccess);
}

// Their dot product with the primitive variables is the lift of the pressure on all walls.
PetscErrorCode SetLiftWeights(const Dual &dual, Point downstream, Vec weights) {
  PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayWrite(weights, &values));
  for (PetscInt i = 0; i < PetscInt(dual.nodes.size()); ++i)
    Store({0, 0, 0, Cross(downstream, dual.nodes[i].wall)}, values, i);
  PetscCall(VecRestoreArrayWrite(weights, &values));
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

PetscErrorCode Scheme::Create(const Domain &domain, const Dual &dual) {
  const FreeStream &free_stream = domain.free_stream;
  const auto entries = PetscInt((dual.nodes.size() + dual.links.size()) * kFields * kFields);
  VecType type;

  PetscFunctionBeginUser;
  size_ = PetscInt(dual.nodes.size());
  opening_count_ = PetscInt(dual.openings.size());
  domain_ = &domain;
  is_duct_ = std::any_of(domain.boundary.patches.begin(), domain.boundary.patches.end(), [](const Patch &patch) {
    return patch.condition.kind == Kind::Inlet || patch.condition.kind == Kind::Outlet;
  });
  speed_ = DrivingSpeed(domain.boundary.patches, free_stream);
  PetscCall(CreateJacobian(dual, entries, jacobian_.address()));
  PetscCall(MatGetVecType(jacobian_, &type));
  PetscCall(primitive_.Create(domain.plex, dual, {"Primitive", kFields}, type));
  PetscCall(gradient_.Create(domain.plex, dual, {"Gradient", kGradientWidth}, type));
  PetscCall(CreateVector(PETSC_COMM_WORLD, size_, type, scratch_.address()));
  PetscCall(CreateVector(PETSC_COMM_SELF, entries, type, entries_.address()));
  PetscCall(IsOnGpu(primitive_.local, &is_on_gpu_));
  PetscCall(Place(dual.nodes, is_on_gpu_, &nodes_));
  PetscCall(Place(dual.links, is_on_gpu_, &links_));
  PetscCall(Place(dual.openings, is_on_gpu_, &openings_));
  PetscCall(Place(domain.boundary.patches, is_on_gpu_, &patches_));
  PetscCall(EstimateNoise(dual, free_stream, speed_, &noise_));
  if (domain.boundary.vortex.radius == 0) PetscFunctionReturn(kSuccess);
  PetscCall(VecDuplicate(primitive_.own, lift_weights_.address()));
  PetscCall(SetLiftWeights(dual, free_stream.Downstream(), lift_weights_));
  PetscCall(VecSum(lift_weights_, &still_lift_));
  still_lift_ *= free_stream.State()[kPressure];
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::CreateState(Vec *state) const {
  const Conserved uniform = domain_->free_stream.gas.ToConserved(domain_->free_stream.State());
  const auto fill = LOOP_BODY(PetscInt i, PetscScalar * u) { Store(uniform, u, i); };

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(jacobian_, state, nullptr));
  PetscCall(ForEach(size_, fill, Write{*state}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::ComputeResidual(Vec state, Vec residual, PetscReal *norm) {
  const Node *nodes = nodes_.get();
  const Link *links = links_.get();
  const BoundaryFace *openings = openings_.get();
  const Patch *patches = patches_.get();
  const Roe roe{domain_->free_stream.gas, speed_};
  const Conserved scales = EquationScales(speed_);
  const bool is_duct = is_duct_;
  PetscReal faults;

  const auto convert = LOOP_BODY(PetscInt i, const PetscScalar *u, PetscScalar *w, PetscScalar *is_faulty) {
    const Primitive here = roe.gas.ToPrimitive(Load(u, i));
    Store(here, w, i);
    is_faulty[i] = !IsPhysical(here);
  };

  const auto differentiate = LOOP_BODY(PetscInt i, const PetscScalar *w, PetscScalar *gradients) {
    const Primitive here = Load(w, i);
    Primitive by_x{}, by_y{};
    // Triangles tie a shock's rows of cells together, and in them flat slopes would cost total pressure at a wall.
    const bool senses_shocks = is_duct && !nodes[i].has_triangle;
    PetscReal shock = 0;
    for (PetscInt l = nodes[i].first_link; l < nodes[i].end_link; ++l) {
      const Primitive there = Load(w, links[l].neighbour);
      for (int k = 0; k < kFields; ++k) {
        by_x[k] += links[l].weight.x * (there[k] - here[k]);
        by_y[k] += links[l].weight.y * (there[k] - here[k]);
      }
      if (senses_shocks) shock = std::max(shock, ShockStrength(roe.gas, here, there, links[l].span));
    }
    PetscScalar *gradient = gradients + kGradientWidth * i;
    Store(by_x, gradient, 0);
    Store(by_y, gradient, 1);
    gradient[kShockSlot] = shock;
  };

  PetscFunctionBeginUser;
  *norm = std::numeric_limits<PetscReal>::infinity();
  PetscCall(ForEach(size_, convert, Read{state}, Write{primitive_.own}, Write{scratch_}));
  PetscCall(VecNorm(scratch_, NORM_1, &faults));
  if (faults > 0) PetscFunctionReturn(kSuccess);
  PetscCall(primitive_.Exchange());
  PetscCall(ForEach(size_, differentiate, Read{primitive_.local}, Write{gradient_.own}));
  PetscCall(gradient_.Exchange());
  if (lift_weights_) {
    PetscCall(VecDot(primitive_.own, lift_weights_, &lift_));
    lift_ -= still_lift_;
  }

  const Exterior exterior(domain_->free_stream, domain_->boundary.vortex, lift_);
  const bool is_supersonic = domain_->free_stream.IsSupersonic();
  const auto balance = LOOP_BODY(PetscInt i, const PetscScalar *w, const PetscScalar *gradients, PetscScalar *r) {
    const Node node = nodes[i];
    const Primitive here = Load(w, i);
    Conserved sum{0, here[kPressure] * node.wall.x, here[kPressure] * node.wall.y, 0};
    for (PetscInt f = node.first_opening; f < node.end_opening; ++f) {
      const BoundaryFace &face = openings[f];
      Add(roe(here, exterior.State(face, patches[face.patch].condition, here), face.normal), &sum);
    }
    for (PetscInt l = node.first_link; l < node.end_link; ++l) {
      const Link link = links[l];
      const Primitive there = Load(w, link.neighbour);
      const PetscReal shock = ShockAt(gradients, i, link.neighbour);
      const auto at_face = [&](PetscInt from, const Primitive &near, const Primitive &far, Point span) {
        const Primitive shift = link.offset.IsZero()
                                    ? Primitive{}
                                    : Slope(gradients, from, link.offset * (is_duct ? OffsetShare(roe, near) : 1));
        return Reconstruct(roe.gas, near, far, Slope(gradients, from, span), shift, shock, is_supersonic);
      };
      const Primitive left = at_face(i, here, there, link.span),
                      right = at_face(link.neighbour, there, here, link.span * -1);
      Add(roe(left, right, link.normal, shock), &sum);
    }
    for (int k = 0; k < kFields; ++k) sum[k] *= scales[k];
    Store(sum, r, i);
  };
  PetscCall(ForEach(size_, balance, Read{primitive_.local}, Read{gradient_.local}, Write{residual}));
  PetscCall(VecNorm(residual, NORM_2, norm));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::AssembleJacobian(PetscReal cfl) {
  const Node *nodes = nodes_.get();
  const Link *links = links_.get();
  const BoundaryFace *openings = openings_.get();
  const Patch *patches = patches_.get();
  const Roe roe{domain_->free_stream.gas, speed_};
  const Conserved scales = EquationScales(speed_);
  const Exterior exterior(domain_->free_stream, domain_->boundary.vortex, lift_);

  const auto linearise =
      LOOP_BODY(PetscInt i, const PetscScalar *w, const PetscScalar *gradients, PetscScalar *entries) {
    const Node node = nodes[i];
    const Primitive here = Load(w, i);
    Block diagonal{};
    PetscInt lower_blocks = 0;
    PetscReal sweep = 0; // V/dt at a CFL number of 1
    // Gives the flux's derivative by the other state.
    const auto add_face = [&](const Primitive &there, Point normal, PetscReal shock) {
      const Block damping = roe.Dissipation(here, there, normal, {kJacobianFloor, kJacobianFloor}, shock);
      const PetscReal length = Length(normal);
      Block coupling{};
      AddMean(FluxJacobian(roe.gas, here, normal), 1, damping, &diagonal);
      AddMean(FluxJacobian(roe.gas, there, normal), -1, damping, &coupling);
      sweep += length * roe.FastestWave(here, normal * (1 / length)) / 2;
      return coupling;
    };

    for (PetscInt f = node.first_opening; f < node.end_opening; ++f) {
      const BoundaryFace &face = openings[f];
      const auto outside = [&](const Primitive &inside) {
        return exterior.State(face, patches[face.patch].condition, inside);
      };
      AddReflection(roe.gas, add_face(outside(here), face.normal, 0), here, outside, &diagonal);
    }
    for (PetscInt l = node.first_link; l < node.end_link; ++l) {
      const PetscInt j = links[l].neighbour;
      const Block coupling = add_face(Load(w, j), links[l].normal, ShockAt(gradients, i, j));
      const bool is_lower = j < i;
      lower_blocks += is_lower;
      StoreBlock(coupling, scales, node, i, l - node.first_link + !is_lower, entries);
    }
    const Conserved pressure = roe.gas.PressureDerivative(Velocity(here));
    const Block inertia = roe.Preconditioner(here, sweep / cfl);
    for (int k = 0; k < kFields; ++k) {
      diagonal[1][k] += node.wall.x * pressure[k];
      diagonal[2][k] += node.wall.y * pressure[k];
      Add(inertia[k], &diagonal[k]);
    }
    StoreBlock(diagonal, scales, node, i, lower_blocks, entries);
  };
  const auto insert = [&](const PetscScalar *entries) { return MatSetValuesCOO(jacobian_, entries, INSERT_VALUES); };

  PetscFunctionBeginUser;
  PetscCall(ForEach(size_, linearise, Read{primitive_.local}, Read{gradient_.local}, Write{entries_}));
  PetscCall(WithArrays(insert, Read{entries_}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Scheme::Advance(Vec state, PetscReal share, Vec change, Vec next, PetscReal *largest) const {
  // To move a shock by several cells, the linearisation piles the whole change on the nodes where the shock is now.
  constexpr PetscReal kLargestChange = 0.3;
  const Gas gas = domain_->free_stream.gas;
  const PetscReal speed = speed_;
  const auto advance = LOOP_BODY(PetscInt i, const PetscScalar *states, const PetscScalar *changes, PetscScalar *out,
                                 PetscScalar *sizes) {
    Conserved u = Load(states, i);
    const Primitive w = gas.ToPrimitive(u);
    const Conserved du = Load(changes, i), by_u = gas.PressureDerivative(Velocity(w));
    PetscReal dp = 0;
    for (int k = 0; k < kFields; ++k) dp += by_u[k] * du[k];
    // In a slow flow, differences of pressure are small beside the pressure itself.
    const PetscReal speed_scale = 2 * std::fmax(Length(Velocity(w)), speed);
    const PetscReal pressure_scale = std::min(w[kPressure], w[kDensity] * Square(speed_scale) / gas.gamma);
    const PetscReal dv = Length(Point{du[1], du[2]} - Velocity(w) * du[kDensity]) / w[kDensity];
    const PetscReal size =
        std::fabs(share) *
        std::max(std::max(std::fabs(du[kDensity]) / w[kDensity], dv / speed_scale), std::fabs(dp) / pressure_scale);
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

PetscErrorCode Scheme::ComputeOutflows(std::vector<PetscReal> *outflows) const {
  const BoundaryFace *openings = openings_.get();
  const Patch *patches = patches_.get();
  const Roe roe{domain_->free_stream.gas, speed_};
  const Exterior exterior(domain_->free_stream, domain_->boundary.vortex, lift_);
  const auto measure = LOOP_BODY(PetscInt f, const PetscScalar *w, PetscScalar *masses) {
    const BoundaryFace &face = openings[f];
    const Primitive here = Load(w, face.node);
    masses[f] = roe(here, exterior.State(face, patches[face.patch].condition, here), face.normal)[kDensity];
  };
  VecType type;
  OwnedVec masses;
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetType(entries_, &type));
  PetscCall(CreateVector(PETSC_COMM_SELF, opening_count_, type, masses.address()));
  PetscCall(ForEach(opening_count_, measure, Read{primitive_.local}, Write{masses}));
  PetscCall(VecGetArrayRead(masses, &values));
  outflows->assign(values, values + opening_count_);
  PetscCall(VecRestoreArrayRead(masses, &values));
  PetscFunctionReturn(kSuccess);
}
