#include "pc/amg/likeness.hpp"

#include "sparse/rows.hpp"

#include <cstring>

namespace slant::amg {
namespace {

constexpr int kGradesApart = 2; // at most, between shares that are alike

// About 4 log2(1 + 128 |share|), from the bits of that number, with the share's sign.
SLANT_HD int grade_of(Real share) {
  const float shifted = 1 + 128 * std::abs(float(share));
  std::int32_t bits;
  std::memcpy(&bits, &shifted, sizeof(bits));
  const int grade = (bits >> 21) - 4 * 127;
  return share < 0 ? -grade : grade;
}

// Calls visit(position, grade).
template <class Visit>
void visit_grades(const Executor &exec, const Csr &matrix, const Visit &visit) {
  for_each_row(
      exec, matrix, SLANT_LAMBDA(Count i, Team team) {
        Real norm = 0, sum = 0;
        team.share(matrix.row(i),
                   [&](CsrIndex k) { norm += magnitude(matrix.value[k]), sum += real_part(matrix.value[k]); });
        norm = team.sum(norm), sum = team.sum(sum);
        const Real scale = norm > 0 ? 1 / norm : 0;
        team.share(matrix.row(i), [&](CsrIndex k) { visit(k, grade_of(real_part(matrix.value[k]) * scale)); });
        if (team.lane == 0) visit(matrix.entries + i, grade_of(sum * scale));
      });
}

Buffer<std::int8_t> grades_of(const Executor &exec, const Csr &matrix) {
  Buffer<std::int8_t> grades(exec, matrix.entries + matrix.rows);
  std::int8_t *const out = grades.data();
  visit_grades(
      exec, matrix, SLANT_LAMBDA(Count position, int grade) { out[position] = std::int8_t(grade); });
  return grades;
}

} // namespace

Likeness::Likeness(const Executor &exec, const Csr &matrix) : exec_(exec), grades_(grades_of(exec, matrix)) {}

bool Likeness::resembles(const Csr &matrix) const {
  auto flag = Buffer<int>::zeros(exec_, 1);
  int *const differs = flag.data();
  const std::int8_t *const before = grades_.data();
  visit_grades(
      exec_, matrix, SLANT_LAMBDA(Count position, int grade) {
        if (std::abs(grade - before[position]) > kGradesApart) *differs = 1;
      });
  return !fetch(exec_, differs);
}

} // namespace slant::amg
