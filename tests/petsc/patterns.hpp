// Problems that are made from a pattern, and their comparison with AIJ in every format.
#pragma once

#include "support.hpp"

namespace slant::test {

// Whole diagonals, with values from value(i, j).
inline Problem Banded(PetscInt rows, PetscInt cols, const std::vector<PetscInt> &offsets,
                      const std::function<double(PetscInt, PetscInt)> &value = Noise) {
  return {rows, cols, 1, [=](PetscInt i, Row &row) {
            for (const PetscInt offset : offsets)
              if (const PetscInt j = i + offset; j >= 0 && j < cols) row.push_back({j, value(i, j)});
          }};
}

// Adds the entries that `more` appends.
inline Problem With(Problem problem, const std::function<void(PetscInt, Row &)> &more) {
  problem.fill = [more, base = problem.fill](PetscInt i, Row &row) { base(i, row), more(i, row); };
  return problem;
}

inline Problem Tridiagonal(PetscInt n) { return Banded(n, n, {-1, 0, 1}); }

inline Problem Cross(PetscInt n) {
  return With(Tridiagonal(n), [=](PetscInt i, Row &row) { row.push_back({n - 1 - i, 1.5}); });
}

// A full last row and column.
inline Problem Bordered(const Problem &inner) {
  const PetscInt n = inner.rows;
  return With(inner, [=](PetscInt i, Row &row) {
    for (PetscInt j = i == n - 1 ? 0 : n - 1; j < n; ++j) row.push_back({j, Noise(i, j)});
  });
}

// Sections of diagonals with holes, scattered entries and empty rows, whose values vary, repeat, are constant or are
// zero.
inline Problem RandomPattern(int seed, PetscInt block) {
  const auto draw = [=](std::int64_t what, std::int64_t below) { return PetscInt(Noise(seed, what) * double(below)); };
  const PetscInt rows = 1 + draw(0, 1500), cols = draw(1, 3) ? rows : 1 + draw(2, 1500);
  const PetscInt section = 50 + draw(3, 600), diagonals = 1 + draw(4, 9);
  const double holes = draw(5, 2) ? 0 : 0.4 * Noise(seed, 6), scattered = draw(7, 2) ? 0 : 0.2;
  return {rows * block, cols * block, block, [=](PetscInt i, Row &row) {
            const PetscInt point = i / block;
            if (Noise(point, seed) < holes / 8) return;
            const auto add_block = [&](PetscInt other, PetscInt d) {
              for (PetscInt c = 0, j = other * block; c < block && other >= 0 && other < cols; ++c, ++j) {
                const PetscInt style = draw(100 + d, 2) ? 0 : draw(1000 + (d * block + c) * block + i % block, 5);
                const double values[] = {Noise(i, j) - 0.5, 1.0 + double(d), std::floor(5 * Noise(i, j)), 0};
                if (style < 4) row.push_back({j, values[style]});
              }
            };
            for (PetscInt d = 0; d < diagonals; ++d)
              if (Noise(point / section, seed + d) < 0.8 && Noise(point, d) >= holes)
                add_block(point + (d % 3 ? draw(10 + d, 40) - 20 : draw(10 + d, rows + cols) - rows), d);
            if (Noise(point, -1) < scattered) add_block(PetscInt(Noise(point, -2) * double(cols)), diagonals);
          }};
}

// Gives every row a diagonal entry that outweighs the others.
inline Problem Dominant(Problem problem) {
  problem.cols = problem.rows;
  problem.fill = [base = problem.fill, n = problem.rows](PetscInt i, Row &row) {
    Row given;
    base(i, given);
    row.push_back({i, 1});
    for (const model::Entry &entry : given)
      if (entry.column < n && entry.column != i) row.push_back(entry), row[0].value += std::abs(entry.value);
  };
  return problem;
}

// Five points on an m x m grid.
inline Problem FivePoint(PetscInt m, double centre, double upstream, double downstream, bool periodic = false) {
  return {m * m, m * m, 1, [=](PetscInt i, Row &row) {
            row.push_back({i, centre});
            for (const PetscInt stride : {PetscInt(1), m})
              for (const PetscInt step : {-1, 1}) {
                const PetscInt from = i / stride % m, to = from + step;
                if (periodic || (to >= 0 && to < m))
                  row.push_back({i + ((to + m) % m - from) * stride, step < 0 ? upstream : downstream});
              }
          }};
}

// The same, symmetric and definite, with coefficients that vary.
inline Problem Diffusion(PetscInt m) {
  return {m * m, m * m, 1, [grid = FivePoint(m, 0, 0, 0)](PetscInt i, Row &row) {
            grid.fill(i, row);
            row[0].value = 0.05;
            for (std::size_t k = 1; k < row.size(); ++k)
              row[0].value -= row[k].value = -1 - 3 * Noise(std::min(i, row[k].column), std::max(i, row[k].column));
          }};
}

// Compares with AIJ in every format, with and without compression.
inline void ExpectSameInEveryFormat(Mat A, Mat stock) {
  for (const SlantMatFormat format : FormatsOf(StorageOf(A).c_str()))
    for (const PetscBool compress : {PETSC_TRUE, PETSC_FALSE}) {
      SCOPED_TRACE(StorageOf(A) + " as " + SlantMatFormats[format] + (compress ? "" : ", uncompressed"));
      OK(MatSlantSetFormat(A, format));
      OK(MatSlantSetCompression(A, compress));
      ExpectSameProducts(A, stock);
    }
}

inline void ExpectSameInEveryFormat(const Problem &problem, MatType type) {
  ExpectSameInEveryFormat(Assembled(problem, type), Assembled(problem, MATAIJ));
}

// The tests that both matrix types must pass.
class EachType : public testing::TestWithParam<MatType> {};
#define FOR_EACH_TYPE(Suite)                                                                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(MATDIAADAPTIVE, MATBDIA),                                          \
                           [](const auto &test) { return std::string(test.param); })

} // namespace slant::test
