#include "tally.hpp"

#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

namespace {

using Points = std::vector<Basis::Values>;

// Enough places across a cell, its faces among them, to find a polynomial's peak.
Points PeakLattice(int order) {
  const int steps = 4 * (order - 1);
  Points points;
  for (int step = 0; step <= steps; ++step) points.push_back(LegendreAt(double(step) / std::max(1, steps)));
  return points;
}

// The highest value of the polynomials that it is shown.
class Peak {
public:
  explicit Peak(const Mesh &mesh)
      : basis_(mesh.basis), across_(PeakLattice(basis_.order())),
        upwards_(mesh.deck->dim == 3 ? across_ : PeakLattice(1)) {
    basis_bounds_.resize(basis_.size(), 1);
    for (int m = 0; m < basis_.size(); ++m)
      for (const int degree : basis_.degrees(m)) basis_bounds_[m] *= std::sqrt(2 * degree + 1);
  }

  void Consider(const Reals &moments) {
    double bound = 0;
    for (std::size_t m = 0; m < moments.size(); ++m) bound += std::abs(moments[m]) * basis_bounds_[m];
    if (bound <= highest) return;
    basis_.Expand(moments.data(), {&across_, &across_, &upwards_}, &values_);
    highest = std::max(highest, *std::max_element(values_.begin(), values_.end()));
  }

  double highest = 0;

private:
  const Basis &basis_;
  Points across_, upwards_;
  Reals basis_bounds_, values_;
};

PetscErrorCode SumOverRanks(double *values, std::size_t count) {
  PetscMPIInt length;

  PetscFunctionBeginUser;
  PetscCall(PetscMPIIntCast(PetscInt(count), &length));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, values, length, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

// Over a run of this rank's cells: the integrals of the regions' fluxes and of the planes, and the local peak.
Tally IntegrateCells(const Mesh &mesh, const PetscScalar *flux, PetscInt from, PetscInt to) {
  const Deck &deck = *mesh.deck;
  const std::vector<int> &axial = mesh.basis.line(0, 2);
  Reals power(mesh.basis.size());
  Peak peak(mesh);
  Tally sums;
  sums.region_fluxes.resize(deck.regions.size() * deck.groups);
  sums.planes.resize(mesh.axes[2].count());
  mesh.ForCells(from, to, [&](const Cell &cell) {
    const std::size_t region = mesh.RegionAt(cell.at);
    if (deck.regions[region] == Deck::kOutside) return;
    const double area = mesh.WidthAt(0, cell.at) * mesh.WidthAt(1, cell.at), volume = area * mesh.WidthAt(2, cell.at);
    for (int g = 0; g < deck.groups; ++g)
      sums.region_fluxes[region * deck.groups + g] += volume * flux[g * mesh.rows() + cell.local * mesh.basis.size()];
    WeighGroups(mesh, flux, cell.local, deck.materials[deck.regions[region]].power, power.data());
    for (std::size_t k = 0; k < axial.size(); ++k) sums.planes[cell.at[2]][k] += area * power[axial[k]];
    peak.Consider(power);
  });
  sums.local_peak = peak.highest;
  return sums;
}

void Accumulate(const Tally &part, Tally *sums) {
  const auto add = [](const auto &terms, auto &to) {
    std::transform(terms.begin(), terms.end(), to.begin(), to.begin(), std::plus<>());
  };
  add(part.region_fluxes, sums->region_fluxes);
  for (std::size_t z = 0; z < part.planes.size(); ++z) add(part.planes[z], sums->planes[z]);
  sums->local_peak = std::max(sums->local_peak, part.local_peak);
}

// The same over the whole core, at the flux's scale.
PetscErrorCode Integrate(const Solution &solution, Tally *tally) {
  const Mesh &mesh = solution.mesh;
  const PetscScalar *flux;
  std::map<PetscInt, Tally> parts; // by their first cell, so that the sums have a fixed order
  std::mutex mutex;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(solution.flux, &flux));
  PetscCall(ShareLines(mesh.cells, mesh.basis.size(), [&](PetscInt from, PetscInt to) {
    Tally part = IntegrateCells(mesh, flux, from, to);
    const std::lock_guard lock(mutex);
    parts[from] = std::move(part);
  }));
  PetscCall(VecRestoreArrayRead(solution.flux, &flux));
  *tally = std::move(parts.extract(0).mapped());
  for (const auto &[from, part] : parts) Accumulate(part, tally);
  PetscCall(SumOverRanks(tally->region_fluxes.data(), tally->region_fluxes.size()));
  PetscCall(SumOverRanks(tally->planes.front().data(), tally->planes.size() * Basis::kMostOrder));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &tally->local_peak, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

struct FuelSum {
  double power = 0, volume = 0;
};

Powers Relative(const std::vector<FuelSum> &sums, double scale) {
  Powers powers(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i)
    if (sums[i].volume > 0) powers[i] = std::max(0.0, scale * sums[i].power / sums[i].volume);
  return powers;
}

// Turns what Integrate() gave into means.
void Normalise(const Mesh &mesh, Tally *tally) {
  const Deck &deck = *mesh.deck;
  std::vector<FuelSum> assemblies(deck.RegionIndex(0, 0, 1)), layers(deck.count(2));
  FuelSum core;
  deck.ForEachRegion([&](int x, int y, int z, int m) {
    if (m == Deck::kOutside) return;
    const Material &material = deck.materials[m];
    double *const fluxes = &tally->region_fluxes[deck.RegionIndex(x, y, z) * deck.groups];
    const double volume = deck.widths[0][x] * deck.widths[1][y] * deck.widths[2][z];
    const double power = std::inner_product(material.power.begin(), material.power.end(), fluxes, 0.0);
    for (int g = 0; g < deck.groups; ++g) fluxes[g] /= volume;
    if (!material.is_fuel()) return;
    for (FuelSum *sum : {&assemblies[deck.RegionIndex(x, y, 0)], &layers[z], &core}) {
      sum->power += power;
      sum->volume += volume;
    }
  });
  tally->total_power = core.power;
  tally->mean_power = core.power > 0 ? core.power / core.volume : 0;
  const double scale = core.power > 0 ? 1 / tally->mean_power : 0;
  tally->assemblies = Relative(assemblies, scale);
  tally->layers = Relative(layers, scale);
  tally->local_peak *= scale;

  const Points lattice = PeakLattice(mesh.basis.order());
  for (std::size_t z = 0; z < tally->planes.size(); ++z) {
    const int layer = mesh.axes[2].region[z];
    const double area = layers[layer].volume / deck.widths[2][layer];
    Basis::Values &profile = tally->planes[z];
    for (double &moment : profile) moment *= area > 0 ? scale / area : 0;
    for (const Basis::Values &point : lattice)
      tally->axial_peak =
          std::max(tally->axial_peak, std::inner_product(point.begin(), point.end(), profile.begin(), 0.0));
  }
}

} // namespace

PetscErrorCode TallyUp(const Solution &solution, Tally *tally) {
  PetscFunctionBeginUser;
  PetscCall(Integrate(solution, tally));
  Normalise(solution.mesh, tally);
  PetscFunctionReturn(kSuccess);
}

double Highest(const Powers &powers) { return std::max_element(powers.begin(), powers.end())->value_or(0); }

void WeighGroups(const Mesh &mesh, const PetscScalar *flux, PetscInt cell, const Reals &weights, double *moments) {
  for (int m = 0, size = mesh.basis.size(); m < size; ++m) {
    moments[m] = 0;
    for (std::size_t g = 0; g < weights.size(); ++g) moments[m] += weights[g] * flux[g * mesh.rows() + cell * size + m];
  }
}
