// No product may use stale values.
#include "solves.hpp"

#ifdef PETSC_HAVE_CUDA
#include <cuda_runtime.h>
#endif

namespace slant::test {
namespace {

using MatChanges = EachType;
FOR_EACH_TYPE(MatChanges);

constexpr char kConstant[] = "laplace3d:12", kVarying[] = "convdiff3d:12";

// A matrix of A's type.
Matrix Companion(Mat A, const Problem &problem) {
  return Assembled(problem, StorageOf(A).empty() ? MATAIJ : StorageOf(A).c_str());
}

const std::vector<std::pair<const char *, void (*)(Mat)>> kChanges = {
    {"set a value", [](Mat A) { InsertEntry(A, 700, 701, 2.5); }},
    {"add a nonzero", [](Mat A) { InsertEntry(A, 3, 300, -4); }},
    {"add a far nonzero", [](Mat A) { InsertEntry(A, 3, 1700, -4); }},
    {"scale", [](Mat A) { OK(MatScale(A, -1.5)); }},
    {"shift", [](Mat A) { OK(MatShift(A, 0.25)); }},
    {"zero", [](Mat A) { OK(MatZeroEntries(A)); }},
    {"zero rows",
     [](Mat A) {
       const PetscInt rows[] = {0, 500, 1727};
       OK(MatZeroRows(A, 3, rows, 2, nullptr, nullptr));
     }},
    {"zero rows and columns",
     [](Mat A) {
       const PetscInt rows[] = {5, 900};
       OK(MatZeroRowsColumns(A, 2, rows, 1, nullptr, nullptr));
     }},
    {"scale by host vectors",
     [](Mat A) {
       OK(MatDiagonalScale(A, RandomVector(A, Side::Rows, 4, VECSTANDARD),
                           RandomVector(A, Side::Columns, 5, VECSTANDARD)));
     }},
    {"set the diagonal", [](Mat A) { OK(MatDiagonalSet(A, RandomVector(A, Side::Rows, 6, nullptr), ADD_VALUES)); }},
    {"add the same pattern",
     [](Mat A) {
       Matrix same;
       OK(MatDuplicate(A, MAT_COPY_VALUES, same.out()));
       OK(MatAXPY(A, 0.5, same, SAME_NONZERO_PATTERN));
     }},
    {"add another pattern",
     [](Mat A) {
       OK(MatAXPY(A, 2, Companion(A, Banded(1728, 1728, {-7, 0, 3})), DIFFERENT_NONZERO_PATTERN));
     }},
    {"copy",
     [](Mat A) {
       Matrix other;
       OK(MatDuplicate(A, MAT_DO_NOT_COPY_VALUES, other.out()));
       OK(MatShift(other, 3));
       OK(MatCopy(other, A, SAME_NONZERO_PATTERN));
     }},
    {"transpose", [](Mat A) { OK(MatTranspose(A, MAT_INPLACE_MATRIX, &A)); }},
    {"conjugate", [](Mat A) { OK(MatConjugate(A)); }},
    {"take the real part", [](Mat A) { OK(MatRealPart(A)); }},
    {"take the imaginary part", [](Mat A) { OK(MatImaginaryPart(A)); }},
    {"set a whole row",
     [](Mat A) {
       PetscInt row, count;
       OK(MatGetOwnershipRange(A, &row, nullptr));
       OK(MatGetRow(A, row, &count, nullptr, nullptr));
       const std::vector<PetscScalar> values(count + 1, 1.25);
       OK(MatRestoreRow(A, row, &count, nullptr, nullptr));
       OK(MatSetValuesRow(A, row, values.data()));
       Assemble(A);
     }},
    {"write to the array",
     [](Mat A) {
       Mat block;
       PetscScalar *values;
       OK(MatGetDiagonalBlock(A, &block));
       OK(MatSeqAIJGetArray(block, &values));
       values[10] = -8;
       OK(MatSeqAIJRestoreArray(block, &values));
     }},
    {"write to the array of the outside block",
     [](Mat A) {
       Mat outside;
       PetscScalar *values;
       MatInfo info;
       if (Ranks() == 1) return;
       OK(MatMPIAIJGetSeqAIJ(A, nullptr, &outside, nullptr));
       OK(MatGetInfo(outside, MAT_LOCAL, &info));
       OK(MatSeqAIJGetArray(outside, &values));
       if (info.nz_used > 0) values[0] = -8;
       OK(MatSeqAIJRestoreArray(outside, &values));
     }},
    {"name the type again", [](Mat A) { OK(MatSetType(A, MATAIJ)); }},
    {"retrieve values",
     [](Mat A) {
       Mat block;
       const PetscScalar *values;
       OK(MatGetDiagonalBlock(A, &block)); // stock PETSc stores the host's values, however old
       OK(MatSeqAIJGetArrayRead(block, &values));
       OK(MatSeqAIJRestoreArrayRead(block, &values));
       OK(MatSetOption(block, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
       OK(MatStoreValues(block));
       OK(MatScale(block, 7));
       OK(MatMult(A, RandomVector(A, Side::Columns, 1, nullptr), RandomVector(A, Side::Rows, 1, nullptr)));
       OK(MatRetrieveValues(block));
       OK(MatSetOption(block, MAT_NEW_NONZERO_LOCATIONS, PETSC_TRUE));
     }},
};

TEST_P(MatChanges, EachOneShowsInTheNextProduct) {
  for (const char *spec : {kConstant, kVarying})
    for (const auto &[name, change] : kChanges) {
      SCOPED_TRACE(std::string(spec) + ": " + name);
      const Matrix A = Assembled(spec, GetParam()), stock = Assembled(spec, MATAIJ);
      ExpectSameProducts(A, stock);
      change(A);
      change(stock);
      const int before = EventCount("SlantMult");
      ExpectSameProducts(A, stock);
      EXPECT_GT(EventCount("SlantMult"), before);
      EXPECT_EQ(StorageOf(A), GetParam());
    }
}

// A solver multiplies without MatMult(), and keeps what it needs for that from one solve to the next.
TEST_P(MatChanges, EachOneShowsInTheNextSolve) {
  for (const auto &[name, change] : kChanges) {
    const Matrix A = Assembled(kVarying, GetParam()), stock = Assembled(kVarying, MATAIJ);
    const Solver ksp = MakeSolver(A, "-pc_type none -ksp_max_it 0");
    const Vector b = Rhs(A), x = RandomVector(A, Side::Rows, 2, nullptr), r = Rhs(stock);
    PetscReal norm, expected;
    Solve(ksp, b, x);
    change(A);
    change(stock);
    Solve(ksp, b, x);
    OK(KSPGetResidualNorm(ksp, &norm));
    OK(MatResidual(stock, Rhs(stock), RandomVector(stock, Side::Rows, 2, nullptr), r));
    OK(VecNorm(r, NORM_2, &expected));
    EXPECT_NEAR(norm, expected, kRounding * expected) << name;
  }
}

TEST_P(MatChanges, ASolveSeesChangesThatLeaveNoTraceInTheState) {
  const Matrix A = Assembled(kVarying, GetParam());
  const Solver ksp = MakeSolver(A, "-pc_type none");
  OK(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  OK(MatStoreValues(A));
  OK(MatScale(A, 7));
  EXPECT_LT(Solve(ksp, Rhs(A)).residual, 1e-9);
  OK(MatRetrieveValues(A));
  EXPECT_LT(Solve(ksp, Rhs(A)).residual, 1e-9);
#if PETSC_VERSION_GE(3, 20, 0)
  InsertEntry(A, 3, 1700, 0); // on one rank
  EXPECT_LT(Solve(ksp, Rhs(A)).residual, 1e-9);
  OK(MatEliminateZeros(A, PETSC_TRUE));
  EXPECT_LT(Solve(ksp, Rhs(A)).residual, 1e-9);
#endif
}

// Each change after each other one would take too long, but these pairs replace the matrix beneath its wrappers.
TEST_P(MatChanges, EachOneShowsAfterAMerge) {
  for (const auto &[first_name, first] : kChanges) {
    if (first_name != std::string("add another pattern") && first_name != std::string("transpose")) continue;
    for (const auto &[name, change] : kChanges) {
      SCOPED_TRACE(std::string(first_name) + "; " + name);
      const Matrix A = Assembled(kConstant, GetParam()), stock = Assembled(kConstant, MATAIJ);
      for (const auto step : {first, change}) {
        step(A);
        step(stock);
      }
      ExpectSameProducts(A, stock);
    }
  }
}

TEST_P(MatChanges, RandomSequencesShowToo) {
  for (PetscInt seed = 0; seed < Seeds(); ++seed) {
    const char *const spec = seed % 2 ? kVarying : kConstant;
    const Matrix A = Assembled(spec, GetParam()), stock = Assembled(spec, MATAIJ);
    std::string history = "seed " + std::to_string(seed) + ": ";
    for (int step = 0; step < 10; ++step) {
      const auto &[name, change] = kChanges[std::size_t(Noise(seed, step) * double(kChanges.size()))];
      SCOPED_TRACE(history += std::string(name) + "; ");
      change(A);
      change(stock);
      // A product repairs what a change has undone, so some changes must follow each other directly.
      if (step == 9 || Noise(step, seed) < 0.6) ExpectSameProducts(A, stock);
    }
  }
}

TEST_P(MatChanges, NothingIsRepackedWithoutOne) {
  const Matrix A = Assembled(kVarying, GetParam()), stock = Assembled(kVarying, MATAIJ);
  const int before = EventCount("SlantPack");
  ExpectSameProducts(A, stock);
  const int packs = EventCount("SlantPack") - before;
  EXPECT_GE(packs, 2) << "the matrix and its transpose";
  EXPECT_LE(packs, PetscDefined(USE_COMPLEX) ? 3 : 2) << "and its conjugate transpose";
  ExpectSameProducts(A, stock);
  EXPECT_EQ(EventCount("SlantPack"), before + packs);
}

// Runs use(pointer) on a copy of the values in the memory where the matrix is.
template <class T, class Use>
void WithArray(std::vector<T> values, const Use &use) {
#ifdef PETSC_HAVE_CUDA
  if (OnGpu()) {
    T *device;
    OK(cudaMalloc(&device, values.size() * sizeof(T)));
    OK(cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    use(device);
    return OK(cudaFree(device));
  }
#endif
  use(values.data());
}

// Gives A the pattern and values of `from`, and returns those values.
std::vector<PetscScalar> AssembleByCoo(Mat from, Mat A) {
  std::vector<PetscInt> rows, columns;
  std::vector<PetscScalar> values;
  PetscInt begin, end, count;
  OK(MatGetOwnershipRange(from, &begin, &end));
  for (PetscInt i = begin; i < end; ++i) {
    const PetscInt *row_columns;
    const PetscScalar *row_values;
    OK(MatGetRow(from, i, &count, &row_columns, &row_values));
    rows.insert(rows.end(), count, i);
    columns.insert(columns.end(), row_columns, row_columns + count);
    values.insert(values.end(), row_values, row_values + count);
    OK(MatRestoreRow(from, i, &count, &row_columns, &row_values));
  }
  WithArray(rows, [&](PetscInt *i) {
    WithArray(columns, [&](PetscInt *j) { OK(MatSetPreallocationCOO(A, PetscCount(rows.size()), i, j)); });
  });
  WithArray(values, [&](PetscScalar *v) { OK(MatSetValuesCOO(A, v, INSERT_VALUES)); });
  return values;
}

TEST_P(MatChanges, CooAssemblyShows) {
  const Matrix stock = Assembled(kVarying, MATAIJ), A = EmptyLike(stock, GetParam());
  for (const PetscInt offset : {5, -5}) { // as many entries, in other places
    const Matrix other = Assembled(Banded(1728, 1728, {0, offset}), MATAIJ);
    AssembleByCoo(other, A);
    ExpectSameProducts(A, other);
  }
  const std::vector<PetscScalar> values = AssembleByCoo(stock, A);
  ExpectSameProducts(A, stock);
  WithArray(values, [&](PetscScalar *v) { OK(MatSetValuesCOO(A, v, ADD_VALUES)); });
  OK(MatScale(stock, 2));
  const int downloads = OnGpu() ? EventCount("MatCUSPARSCopyFr") : 0;
  ExpectSameProducts(A, stock);
  EXPECT_NE(FormatOf(A), SLANT_MAT_FORMAT_CSR);
  EXPECT_EQ(OnGpu() ? EventCount("MatCUSPARSCopyFr") : 0, downloads);
}

} // namespace
} // namespace slant::test
