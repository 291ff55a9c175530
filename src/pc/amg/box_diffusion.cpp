#include "pc/amg/box_diffusion.hpp"

#include "pc/amg/places.hpp"
#include "sparse/rows.hpp"

namespace slant::amg {
namespace {

// Of the strongest face. At 0.7, the eigenvalues of a visit in 3D reach two within five levels.
constexpr Real kEvenFace = 0.9;

// The smaller in size, or zero if their signs differ.
SLANT_HD Real minmod(Real a, Real b) { return std::max(std::min(a, b), std::min(std::max(a, b), Real(0))); }
template <class T>
SLANT_HD Complex<T> minmod(Complex<T> a, Complex<T> b) {
  return {minmod(a.re, b.re), minmod(a.im, b.im)};
}

// What is common to entry (r, c) of block k, which lies in this box's row, and its three mirror images.
SLANT_HD Scalar diffusion_of(const BlockCsr &a, Index box, CsrIndex k, int r, int c) {
  const Span row = a.pattern.row(box), other = a.pattern.row(a.pattern.column[k]);
  const CsrIndex mirror = find(a.pattern.column, other, box, row.end - 1 - k);
  const auto both_ways = [&](BlockCsr::Block at) { return minmod(a.value[at(r, c)], a.value[at(c, r)]); };
  return mirror < 0 ? Scalar(0) : minmod(both_ways(a.block(row, k)), both_ways(a.block(other, mirror)));
}

// Of the links between boxes.
struct Geometry {
  Places places;
  Spacing of_points, of_boxes;

  SLANT_HD static bool share_a_face(Grid::Place here, Grid::Place there) {
    int steps = 0;
    for (int axis = 0; axis < 3; ++axis) steps += here.along[axis] != there.along[axis];
    return steps == 1;
  }
  // The distance between their nearest points, over that between their centres: a half, or more beside a thin layer.
  SLANT_HD Real ratio_of_distances(Grid::Place here, Grid::Place there) const {
    Real ratio = 0.5;
    for (int axis = 0; axis < 3 && !of_boxes.is_uniform(); ++axis) {
      const Index layer = std::max(here.along[axis], there.along[axis]);
      if (here.along[axis] != there.along[axis])
        ratio = std::max(ratio, of_points.distance_to(axis, 2 * layer) / (2 * of_boxes.distance_to(axis, layer)));
    }
    return ratio;
  }
};

// For each link, the share of its diffusion that an isotropic stencil keeps, and the conductivity that this gives a
// face. Links across edges and corners are weak in any stencil, and count as none.
struct Faces {
  Buffer<Real> share, conductivity;
  Buffer<Real> strongest; // of each box and ghost
};

Faces measure_faces(const Executor &exec, const BlockCsr &a, const Halo &halo, const Geometry &geometry) {
  Faces faces{{exec, a.pattern.entries}, {exec, a.pattern.entries}, {exec, a.pattern.rows}};
  Real *const share = faces.share.data(), *const conductivity = faces.conductivity.data();
  Real *const strongest = faces.strongest.data();
  for_each_row(
      exec, a.pattern, SLANT_LAMBDA(Count box, Team team) {
        const Grid::Place here = geometry.places.of(box);
        Real largest = 0;
        team.share(a.pattern.row(box), [&](CsrIndex k) {
          const Grid::Place there = geometry.places.of(a.pattern.column[k]);
          Real trace = 0;
          if (Geometry::share_a_face(here, there))
            for (int r = 0; r < a.height; ++r) trace += magnitude(diffusion_of(a, Index(box), k, r, r));
          share[k] = geometry.ratio_of_distances(here, there);
          conductivity[k] = geometry.of_boxes.as_between_cubes(share[k] * trace, here, there);
          largest = std::max(largest, conductivity[k]);
        });
        largest = team.max(largest);
        if (team.lane == 0) strongest[box] = largest;
      });
  halo.fill(strongest);
  return faces;
}

// A face is measured by the stronger of its boxes, which evens out a mild jump. Where that cannot make it safe, it is
// measured by the weaker: a barrier then keeps its diffusion, and a jump does not.
SLANT_HD Real share_kept(Real share, Real conductivity, Real strongest_here, Real strongest_there) {
  const Real stronger = std::max(strongest_here, strongest_there), weaker = std::min(strongest_here, strongest_there);
  const Real even = kEvenFace * (conductivity / share < kSafeFace * stronger ? weaker : stronger);
  return conductivity > 0 && conductivity < even ? std::min(share * even / conductivity, Real(1)) : share;
}

} // namespace

// A team takes one position of the blocks in a box's row.
Bordered with_diffusion_reduced(const Executor &exec, Ranks &ranks, const Bordered &summed, GridShare boxes,
                                const Spacing &of_points, const Spacing &of_boxes) {
  const BlockCsr a = summed.local.view();
  const Halo halo(exec, ranks, summed.points);
  const Faces faces = measure_faces(exec, a, halo, {OwnedPlaces(exec, halo, boxes).view(), of_points, of_boxes});
  const Real *const share = faces.share.data(), *const conductivity = faces.conductivity.data();
  const Real *const strongest = faces.strongest.data();
  const int b = a.height;
  OwnedBlockCsr reduced(exec, summed.local.pattern, b, b);
  Scalar *const value = reduced.value.data();
  for_each_team(
      exec, a.rows() * b, team_size_for(a.pattern.entries, a.rows() * b), SLANT_LAMBDA(Count t, Team team) {
        const auto box = Index(t / (b * b));
        const int position = int(t - Count(box) * b * b), r = position / b, c = position % b;
        const Span row = a.pattern.row(box);
        Scalar moved = 0;
        team.share(row, [&](CsrIndex k) {
          const Index other = a.pattern.column[k];
          if (other == box) return;
          const Real kept = share_kept(share[k], conductivity[k], strongest[box], strongest[other]);
          const Scalar part = diffusion_of(a, box, k, r, c) * (1 - kept);
          value[a.block(row, k)(r, c)] = a.value[a.block(row, k)(r, c)] - part;
          moved += part;
        });
        moved = team.sum(moved);
        const CsrIndex middle = find(a.pattern.column, row, box, row.size() / 2); // which a ghost row lacks
        if (middle >= 0 && team.lane == 0)
          value[a.block(row, middle)(r, c)] = a.value[a.block(row, middle)(r, c)] + moved;
      });
  return {std::move(reduced), summed.points};
}

} // namespace slant::amg
