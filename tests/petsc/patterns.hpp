// Patterns that stress the layouts.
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
