// The built-in mesh: the image of a polar grid under a Karman-Trefftz map, whose potential flow is known.
#include "mesh.hpp"

#include <complex>

namespace {

constexpr PetscInt kAround = 96, kRings = 33;
constexpr PetscInt kQuadrilateralRings = 12; // triangles lie further out
constexpr double kCentre = -0.06;            // of the circle through 1 that becomes the airfoil; 12% thick
constexpr double kExponent = 2 - 14.0 / 180; // a trailing edge of 14 degrees
constexpr double kOuterRadius = 200;         // in the circle's radii; about 50 chords

std::complex<double> Map(std::complex<double> z) {
  const auto power = std::pow((z - 1.0) / (z + 1.0), kExponent);
  return kExponent * (1.0 + power) / (1.0 - power);
}

} // namespace

Mesh BuiltInAirfoil() {
  const double nose = Map(2 * kCentre - 1).real(), chord = kExponent - nose;
  const auto number = [](PetscInt ring, PetscInt k) { return ring * kAround + k % kAround; };
  Mesh mesh;

  for (PetscInt ring = 0; ring < kRings; ++ring) {
    const double out = double(ring) / (kRings - 1);
    const double radius = (1 - kCentre) * std::pow(kOuterRadius, out * (0.25 + 0.75 * out));
    for (PetscInt k = 0; k < kAround; ++k) {
      const auto z = (Map(kCentre + std::polar(radius, 2 * PETSC_PI * double(k) / kAround)) - nose) / chord;
      mesh.points.push_back({z.real(), z.imag()});
    }
  }

  mesh.markers = {{"airfoil", {}}, {"farfield", {}}};
  for (PetscInt k = 0; k < kAround; ++k) {
    mesh.markers[0].edges.push_back({number(0, k), number(0, k + 1)});
    mesh.markers[1].edges.push_back({number(kRings - 1, k), number(kRings - 1, k + 1)});
    for (PetscInt ring = 0; ring + 1 < kRings; ++ring) {
      const PetscInt a = number(ring, k), b = number(ring + 1, k), c = number(ring + 1, k + 1), d = number(ring, k + 1);
      if (ring < kQuadrilateralRings) mesh.cells.push_back({4, {a, b, c, d}});
      else if (k < kAround / 2) mesh.cells.insert(mesh.cells.end(), {{3, {a, b, c}}, {3, {a, c, d}}});
      else mesh.cells.insert(mesh.cells.end(), {{3, {a, b, d}}, {3, {b, c, d}}}); // the upper half's mirror image
    }
  }
  return mesh;
}
