// Problems from differential equations on meshes.
#pragma once

#include "support.hpp"

#include <array>
#include <map>
#include <memory>

namespace slant::test {

// The link from cell i to cell j, along an axis. j is -1 beyond the boundary.
using Conductance = std::function<double(PetscInt i, PetscInt j, int axis)>;

inline double Unit(PetscInt, PetscInt, int) { return 1; }
inline double Insulated(PetscInt, PetscInt j, int) { return j < 0 ? 0 : 1; }

// Finite volumes on m cells along each axis.
inline Problem Cells(PetscInt m, int dimensions, const Conductance &conductance, double reaction = 0) {
  const PetscInt n = dimensions == 2 ? m * m : m * m * m;
  return {n, n, 1, [=](PetscInt i, Row &row) {
            row.push_back({i, reaction});
            for (PetscInt axis = 0, stride = 1; axis < dimensions; ++axis, stride *= m)
              for (const PetscInt step : {-1, 1}) {
                const PetscInt place = i / stride % m + step, j = place < 0 || place >= m ? -1 : i + step * stride;
                const double link = conductance(i, j, int(axis));
                row[0].value += link;
                if (j >= 0) row.push_back({j, -link});
              }
          }};
}

// Harmonic means of a conductivity for each cell.
inline Conductance Harmonic(const std::function<double(PetscInt)> &conductivity) {
  return [=](PetscInt i, PetscInt j, int) { return 2 / (1 / conductivity(i) + 1 / conductivity(j < 0 ? i : j)); };
}

// Pressure in a closed square of m by m cells, where islands conduct `contrast` times as well as the rest.
inline Problem Islands(PetscInt m, double contrast) {
  const Conductance inside = Harmonic([=](PetscInt i) {
    const PetscInt column = i % m, row = i / m;
    return std::sin(20 * double(column) / double(m)) * std::sin(17 * double(row) / double(m)) > 0.5 ? 1 : 1 / contrast;
  });
  return Cells(m, 2, [=](PetscInt i, PetscInt j, int axis) { return j < 0 ? 0 : inside(i, j, axis); });
}

// Each entry becomes change(i, j, value).
inline Problem Changed(Problem problem, const std::function<double(PetscInt, PetscInt, double)> &change) {
  problem.fill = [change, base = problem.fill](PetscInt i, Row &row) {
    base(i, row);
    for (model::Entry &entry : row) entry.value = change(i, entry.column, entry.value);
  };
  return problem;
}

inline Problem Times(double factor, const Problem &problem) {
  return Changed(problem, [=](PetscInt, PetscInt, double value) { return factor * value; });
}

// Two problems that do not touch.
inline Problem Beside(const Problem &first, const Problem &second) {
  const PetscInt n = first.rows + second.rows;
  return {n, n, 1, [=](PetscInt i, Row &row) {
            if (i < first.rows) return first.fill(i, row);
            second.fill(i - first.rows, row);
            for (model::Entry &entry : row) entry.column += first.rows;
          }};
}

// Sums what `add_all` hands to add(i, j, value).
using AddEntry = std::function<void(PetscInt, PetscInt, double)>;
inline Problem Summed(PetscInt n, PetscInt block, const std::function<void(const AddEntry &)> &add_all) {
  const auto rows = std::make_shared<std::vector<std::map<PetscInt, double>>>(n);
  add_all([&](PetscInt i, PetscInt j, double value) { (*rows)[i][j] += value; });
  return {n, n, block, [=](PetscInt i, Row &row) {
            for (const auto &[j, value] : (*rows)[i]) row.push_back({j, value});
          }};
}

// Trilinear elements with Poisson's ratio 0.3, on m^3 points. Springs hold the points of the first plane.
struct ElasticBody {
  PetscInt m;
  double thickness = 1; // of a brick that is one wide and deep
  double spring = 1;

  std::vector<PetscReal> coordinates() const {
    std::vector<PetscReal> all;
    for (PetscInt i = 0; i < m * m * m; ++i)
      for (const PetscInt place : {i % m, i / m % m, i / m / m})
        all.push_back(PetscReal(place) * (all.size() % 3 == 2 ? thickness : 1));
    return all;
  }

  // The integral over a brick of corner p's derivative along axis a times corner q's along axis b.
  double integral(int p, int a, int q, int b) const {
    double product = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double h = axis == 2 ? thickness : 1, sp = p >> axis & 1 ? 1 : -1, sq = q >> axis & 1 ? 1 : -1;
      product *= a == axis && b == axis ? sp * sq / h
                 : a == axis            ? sp / 2
                 : b == axis            ? sq / 2
                                        : h / (sp == sq ? 3 : 6);
    }
    return product;
  }

  Problem problem() const {
    constexpr double kLambda = 0.3 / (1.3 * 0.4), kMu = 1 / 2.6;
    std::array<std::array<double, 24>, 24> brick{};
    for (int r = 0; r < 24; ++r)
      for (int c = 0; c < 24; ++c) {
        const int p = r / 3, a = r % 3, q = c / 3, b = c % 3;
        brick[r][c] = kLambda * integral(p, a, q, b) + kMu * integral(p, b, q, a);
        for (int axis = 0; axis < 3 && a == b; ++axis) brick[r][c] += kMu * integral(p, axis, q, axis);
      }
    return Summed(3 * m * m * m, 3, [&](const AddEntry &add) {
      for (PetscInt i = 0; i < m * m * m; ++i) {
        for (int a = 0; a < 3 && i < m * m; ++a) add(3 * i + a, 3 * i + a, spring);
        if (std::max({i % m, i / m % m, i / m / m}) == m - 1) continue;
        const auto unknown = [&](int r) { return 3 * (i + r / 3 % 2 + m * (r / 6 % 2 + m * (r / 12))) + r % 3; };
        for (int r = 0; r < 24; ++r)
          for (int c = 0; c < 24; ++c) add(unknown(r), unknown(c), brick[r][c]);
      }
    });
  }

  Owned<MatNullSpace, MatNullSpaceDestroy> rigid_motions(Mat A) const {
    Vector points;
    PetscInt begin, end;
    Owned<MatNullSpace, MatNullSpaceDestroy> motions;
    const std::vector<PetscReal> all = coordinates();
    OK(MatCreateVecs(A, points.out(), nullptr));
    OK(VecGetOwnershipRange(points, &begin, &end));
    for (PetscInt i = begin; i < end; ++i) OK(VecSetValue(points, i, all[i], INSERT_VALUES));
    OK(VecAssemblyBegin(points));
    OK(VecAssemblyEnd(points));
    OK(MatNullSpaceCreateRigidBody(points, motions.out()));
    return motions;
  }
};

// Staggered finite volumes on m x m cells, with walls: both velocities and the pressure of each cell in turn. The
// velocities' block is viscosity times the Laplacian plus `drag`. The pressures' is minus `compressibility`.
inline Problem Flow(PetscInt m, double viscosity, double drag, double compressibility = 0) {
  return Summed(3 * m * m, 1, [=](const AddEntry &add) {
    for (PetscInt cell = 0; cell < m * m; ++cell) {
      const PetscInt at[] = {cell % m, cell / m}, stride[] = {1, m}, p = 3 * cell + 2;
      add(p, p, -compressibility);
      for (const int axis : {0, 1}) {
        const PetscInt u = 3 * cell + axis;
        add(u, u, 4 * viscosity + drag);
        if (at[axis] == 0) continue; // on the wall
        for (const auto &[pressure, sign] : {std::pair{p, 1}, {p - 3 * stride[axis], -1}})
          add(u, pressure, sign), add(pressure, u, sign);
        for (const int along : {0, 1})
          if (const PetscInt next = u + 3 * stride[along]; at[along] + 1 < m && viscosity > 0)
            add(u, next, -viscosity), add(next, u, -viscosity);
      }
    }
  });
}

// Curl-curl plus `mass`, on the edges of a periodic box of m^3 cells.
inline Matrix CurlCurl(PetscInt m, PetscScalar mass) {
  const auto edge = [=](PetscInt cell, PetscInt axis, PetscInt shifted_along) {
    const PetscInt stride[] = {1, m, m * m, 0}, s = stride[shifted_along];
    return 3 * (s && cell / s % m == m - 1 ? cell - (m - 1) * s : cell + s) + axis;
  };
  const Problem faces{
      3 * m * m * m, 3 * m * m * m, 1, [=](PetscInt i, Row &row) {
        const PetscInt cell = i / 3, a = (i + 1) % 3, b = (i + 2) % 3;
        row = {{edge(cell, a, 3), 1}, {edge(cell, b, a), 1}, {edge(cell, a, b), -1}, {edge(cell, b, 3), -1}};
      }};
  const Matrix curl = RealMatrix(faces, MATAIJ);
  Matrix A;
  OK(MatTransposeMatMult(curl, curl, MAT_INITIAL_MATRIX, PETSC_DEFAULT, A.out()));
  OK(MatShift(A, mass));
  return A;
}

} // namespace slant::test
