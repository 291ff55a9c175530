#include "problems.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <sstream>
#include <stdexcept>

namespace slant::model {
namespace {

constexpr PetscInt kOutside = -1;

struct Face {
  PetscInt neighbour; // or kOutside
  bool is_upstream;
};

std::array<Face, 6> FacesOf(PetscInt cell, PetscInt m) {
  std::array<Face, 6> faces{};
  for (PetscInt k = 0, stride = 1; k < 6; k += 2, stride *= m) {
    const PetscInt coordinate = cell / stride % m;
    faces[k] = {coordinate == 0 ? kOutside : cell - stride, true};
    faces[k + 1] = {coordinate == m - 1 ? kOutside : cell + stride, false};
  }
  return faces;
}

double Conductivity(PetscInt a, PetscInt b) { return Noise(std::min(a, b), std::max(a, b)) + 0.5; }

// A 7-point conservation law with Dirichlet boundaries: weight(cell, face) is the flux coefficient.
template <class Weight>
Problem SevenPoint(PetscInt m, Weight weight) {
  return {m * m * m, m * m * m, 1, [=](PetscInt i, Row &row) {
            double centre = 0;
            for (const Face &face : FacesOf(i, m)) {
              const double w = weight(i, face);
              centre += w;
              if (face.neighbour != kOutside) row.push_back({face.neighbour, -w});
            }
            row.push_back({i, centre});
          }};
}

Problem Laplace3d(PetscInt m) {
  return SevenPoint(m, [](PetscInt, Face) { return 1.0; });
}

Problem ConvectionDiffusion3d(PetscInt m) {
  return SevenPoint(m, [](PetscInt i, Face face) {
    return Conductivity(i, face.neighbour) + (face.is_upstream ? 0.2 * Noise(i, face.neighbour) : 0);
  });
}

// Three materials in lumps of 37 cells, with harmonic means on the faces.
Problem Materials3d(PetscInt m) {
  return SevenPoint(m, [](PetscInt i, Face face) {
    const auto resistance = [](PetscInt cell) { return 1 + 4 * std::floor(3 * Noise(cell / 37, 0)); };
    return 2 / (resistance(i) + resistance(face.neighbour == kOutside ? i : face.neighbour));
  });
}

Problem Box3d(PetscInt m) {
  return {m * m * m, m * m * m, 1, [=](PetscInt i, Row &row) {
            double centre = 0;
            for (PetscInt k = 0; k < 27; ++k) {
              PetscInt j = 0;
              for (PetscInt stride = 1, digit = 1; digit < 27 && j != kOutside; stride *= m, digit *= 3) {
                const PetscInt coordinate = i / stride % m + k / digit % 3 - 1;
                j = coordinate < 0 || coordinate >= m ? kOutside : j + coordinate * stride;
              }
              if (j == i) continue;
              const double w = Conductivity(i, j) + 0.1 * Noise(i, k);
              centre += w;
              if (j != kOutside) row.push_back({j, -w});
            }
            row.push_back({i, centre});
          }};
}

Problem Anisotropic2d(PetscInt m) {
  constexpr double kWeak = 1e-3;
  const double cosine = std::sqrt(3.0) / 2, sine = -0.5;
  const double kxx = cosine * cosine + kWeak * sine * sine, kyy = sine * sine + kWeak * cosine * cosine;
  const double kxy = (1 - kWeak) * cosine * sine;
  return {m * m, m * m, 1, [=](PetscInt i, Row &row) {
            const auto stiffness = [](int d) { return d ? -1.0 : 2.0; };
            const auto mass = [](int d) { return d ? 1.0 / 6 : 4.0 / 6; };
            for (int k = 0; k < 9; ++k) {
              const int dx = k % 3 - 1, dy = k / 3 - 1;
              const PetscInt x = i % m + dx, y = i / m + dy;
              if (x < 0 || x >= m || y < 0 || y >= m) continue;
              const double diffusion =
                  kxx * stiffness(dx) * mass(dy) + kyy * mass(dx) * stiffness(dy) - kxy * dx * dy / 2;
              row.push_back({x + m * y, diffusion + (k == 4 ? 2e-4 * Noise(i, i) : 0)});
            }
          }};
}

Problem Block3d(PetscInt m, PetscInt b) {
  return {m * m * m * b, m * m * m * b, b, [=](PetscInt i, Row &row) {
            const PetscInt cell = i / b, field = i % b;
            double centre = 0.05;
            for (const Face &face : FacesOf(cell, m)) {
              const double w = Conductivity(cell, face.neighbour) * (face.is_upstream ? 1.2 : 0.8);
              centre += w;
              for (PetscInt f = 0, j = b * face.neighbour; f < b && face.neighbour != kOutside; ++f, ++j)
                row.push_back({j, f == field ? -w : (face.is_upstream ? -0.1 : 0.1) * Noise(i, j)});
            }
            row.push_back({i, centre});
            for (PetscInt f = 0; f < b; ++f) row.push_back({b * cell + f, f < field ? -Noise(i, f) : Noise(i, f)});
          }};
}

Problem Gappy(PetscInt m) {
  const PetscInt n = m * m * m;
  return {n, n, 1, [=](PetscInt i, Row &row) {
            double centre = 0.01;
            const auto couple = [&](std::int64_t j) {
              if (j < 0 || j >= n || j == i) return;
              if (std::any_of(row.begin(), row.end(), [&](const Entry &entry) { return entry.column == j; })) return;
              row.push_back({PetscInt(j), -0.5 - Noise(i, j)});
              centre -= row.back().value;
            };
            for (const std::int64_t distance : {PetscInt(1), m, n / 2, n / 4 * 3})
              for (const int sign : {-1, 1}) couple(i + sign * distance);
            for (std::int64_t d = 0; d < 24; ++d)
              if (Noise(i / 3000, d) < 0.25) couple(i + 3 + (d - 12) * (3 * m + 7));
            if (Noise(i, -7) < 0.01) couple(std::int64_t(Noise(i, -8) * double(n)));
            row.push_back({i, centre});
          }};
}

// A graph whose degrees follow Pareto's law, in its rows and in its columns.
Problem PowerLaw(PetscInt m) {
  const PetscInt n = m * m * m;
  return {n, n, 1, [=](PetscInt i, Row &row) {
            const double degree = std::min(0.25 * double(n), 3 * std::pow(1 - Noise(i, -1), -0.8));
            row.push_back({i, degree});
            for (PetscInt k = 0; k < PetscInt(degree); ++k) {
              const auto popularity = PetscInt(double(n) * std::pow(Noise(i, k), 3));
              row.push_back({PetscInt(Noise(popularity, -2) * double(n)), -Noise(k, i)});
            }
            std::stable_sort(row.begin(), row.end(), [](Entry a, Entry b) { return a.column < b.column; });
          }};
}

Problem Shuffled(const Problem &problem, PetscInt group) {
  const PetscInt b = problem.block, points = problem.rows / b;
  std::vector<PetscInt> old_of(points), new_of(points);
  std::iota(old_of.begin(), old_of.end(), 0);
  for (PetscInt p = 0; p < points; ++p)
    std::swap(old_of[p], old_of[p - PetscInt(Noise(p, -9) * double(p % group + 1))]);
  for (PetscInt p = 0; p < points; ++p) new_of[old_of[p]] = p;
  return {problem.rows, problem.cols, b, [=](PetscInt i, Row &row) {
            problem.fill(old_of[i / b] * b + i % b, row);
            for (Entry &entry : row) entry.column = new_of[entry.column / b] * b + entry.column % b;
          }};
}

// Of trilinear elements, with a rough density.
Problem Mass3d(PetscInt m) {
  Problem problem = Box3d(m);
  problem.fill = [m, box = problem.fill](PetscInt i, Row &row) {
    box(i, row);
    for (Entry &entry : row) {
      entry.value = std::sqrt((Noise(i, 0) + 0.5) * (Noise(entry.column, 0) + 0.5));
      for (const PetscInt stride : {PetscInt(1), m, m * m})
        entry.value *= i / stride % m == entry.column / stride % m ? 4.0 / 6 : 1.0 / 6;
    }
  };
  return problem;
}

Problem Named(const std::string &name, PetscInt m, PetscInt block) {
  if (name == "laplace3d") return Laplace3d(m);
  if (name == "convdiff3d") return ConvectionDiffusion3d(m);
  if (name == "materials3d") return Materials3d(m);
  if (name == "box3d") return Box3d(m);
  if (name == "mass3d") return Mass3d(m);
  if (name == "aniso2d") return Anisotropic2d(m);
  if (name == "block3d") return Block3d(m, block);
  if (name == "gappy") return Gappy(m);
  if (name == "powerlaw") return PowerLaw(m);
  throw std::invalid_argument("unknown problem " + name);
}

// The CSR arrays of rows [begin, end).
struct LocalRows {
  std::vector<PetscInt> start{0}, columns;
  std::vector<PetscScalar> values;

  LocalRows(const Problem &problem, PetscInt begin, PetscInt end) {
    Row row;
    for (PetscInt i = begin; i < end; ++i) {
      row.clear();
      problem.fill(i, row);
      for (auto entry = row.begin(); entry != row.end(); ++entry) // a stable insertion sort, which allocates nothing
        std::rotate(std::upper_bound(row.begin(), entry, entry->column,
                                     [](PetscInt j, const Entry &e) { return j < e.column; }),
                    entry, entry + 1);
      for (std::size_t k = 0; k < row.size(); ++k) {
        if (k > 0 && row[k].column == row[k - 1].column) continue;
        columns.push_back(row[k].column);
        values.emplace_back(row[k].value);
      }
      start.push_back(PetscInt(columns.size()));
    }
  }
};

} // namespace

Problem Parse(const std::string &spec) {
  std::istringstream fields(spec);
  std::string name;
  std::getline(fields, name, ':');
  std::array<PetscInt, 3> numbers{0, 5, 1}; // points, block, group
  for (std::size_t k = 0; k < numbers.size() && !fields.eof(); ++k) {
    if (!(fields >> numbers[k])) numbers[k] = 0;
    fields.ignore(1);
  }
  const auto [m, block, group] = numbers;
  if (m < 1 || block < 1 || group < 1) throw std::invalid_argument(spec + " is not NAME:POINTS[:BLOCK[:GROUP]]");
  const double rows = std::pow(m, name == "aniso2d" ? 2 : 3) * double(name == "block3d" ? block : 1);
  if (rows > 1e9) throw std::invalid_argument(spec + " has more than 1e9 rows");
  return group > 1 ? Shuffled(Named(name, m, block), group) : Named(name, m, block);
}

PetscErrorCode Assemble(MPI_Comm comm, const Problem &problem, MatType type, Mat *A) {
  PetscInt rows = PETSC_DECIDE, cols = PETSC_DECIDE, all_rows = problem.rows, all_cols = problem.cols, end;

  PetscFunctionBeginUser;
  PetscCall(PetscSplitOwnershipBlock(comm, problem.block, &rows, &all_rows));
  PetscCall(PetscSplitOwnershipBlock(comm, problem.block, &cols, &all_cols));
  PetscCallMPI(MPI_Scan(&rows, &end, 1, MPIU_INT, MPI_SUM, comm));
  const LocalRows local(problem, end - rows, end);
  PetscCall(MatCreate(comm, A));
  PetscCall(MatSetSizes(*A, rows, cols, all_rows, all_cols));
  PetscCall(MatSetBlockSize(*A, problem.block));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSeqAIJSetPreallocationCSR(*A, local.start.data(), local.columns.data(), local.values.data()));
  PetscCall(MatMPIAIJSetPreallocationCSR(*A, local.start.data(), local.columns.data(), local.values.data()));
  PetscCall(MatSetOption(*A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PetscErrorCode(0));
}

} // namespace slant::model
