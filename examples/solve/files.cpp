#include "files.hpp"

#include "matrix_market.hpp"
#include "output.hpp"
#include "owned.hpp"
#include "paths.hpp"
#include "petsc_binary.hpp"

#include <array>
#include <stdexcept>

namespace {

// A right-hand side may follow a matrix in its file.
Triplets ReadVector(const std::string &path) {
  if (!IsPetscBinary(path)) return ReadMatrixMarket(path);
  std::optional<Triplets> vector = FindPetscBinaryVector(path);
  return vector ? std::move(*vector) : ReadPetscBinary(path);
}

std::string Shape(const Triplets &triplets) {
  return std::to_string(triplets.rows) + " x " + std::to_string(triplets.cols);
}

// PETSc may reorder the indices.
PetscErrorCode Fill(Mat A, Triplets triplets) {
  PetscFunctionBeginUser;
  PetscCall(MatSetPreallocationCOO(A, PetscCount(triplets.value.size()), triplets.row.data(), triplets.column.data()));
  PetscCall(MatSetValuesCOO(A, triplets.value.data(), ADD_VALUES));
  PetscFunctionReturn(kSuccess);
}

// SBAIJ silently mirrors the upper triangle.
PetscErrorCode FillSymmetric(const char *path, Mat A, const Triplets &triplets) {
  OwnedMat whole;
  PetscInt rows;
  PetscBool is_same;

  PetscFunctionBeginUser;
  PetscCall(Fill(A, triplets));
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  PetscCall(MatCreate(PETSC_COMM_WORLD, whole.address()));
  PetscCall(MatSetSizes(whole, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetType(whole, MATAIJ));
  PetscCall(Fill(whole, triplets));
  PetscCall(MatMultEqual(A, whole, 1, &is_same));
  PetscCheck(is_same, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s: the matrix is not symmetric, so sbaij cannot hold it", path);
  PetscFunctionReturn(kSuccess);
}

// The options overrule the file.
PetscErrorCode ChooseBlockSize(const char *path, PetscInt rows, PetscInt *block) {
  PetscFunctionBeginUser;
  for (const char *option : {"-matload_block_size", "-mat_block_size"})
    PetscCall(PetscOptionsGetInt(nullptr, nullptr, option, block, nullptr));
  PetscCheck(rows % *block == 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s: the block size %" PetscInt_FMT " does not divide the %" PetscInt_FMT " rows", path, *block, rows);
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode LoadMatrix(const char *path, Mat A) {
  Triplets triplets;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] {
    triplets = IsPetscBinary(path) ? ReadPetscBinary(path) : ReadMatrixMarket(path);
    if (triplets.rows != triplets.cols || triplets.rows == 0)
      throw std::runtime_error("the matrix is " + Shape(triplets) + ", but a solve needs a square one with rows");
    if (triplets.value.size() < std::size_t(triplets.rows))
      throw std::runtime_error("the " + Shape(triplets) + " matrix has fewer entries than rows, so it is singular");
  }));
  std::array<PetscInt, 2> sizes{triplets.rows, triplets.block};
  PetscCallMPI(MPI_Bcast(sizes.data(), 2, MPIU_INT, 0, PETSC_COMM_WORLD));
  PetscCall(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, sizes[0], sizes[0]));
  PetscInt block = sizes[1];
  PetscCall(ChooseBlockSize(path, sizes[0], &block));
  if (block > 1) PetscCall(MatSetBlockSize(A, block));
  PetscBool has_type; // setting one first would keep the options of the user's out of -help
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-mat_type", &has_type));
  if (!has_type) PetscCall(MatSetType(A, sizes[1] > 1 && block > 1 ? MATBDIA : MATDIAADAPTIVE));
  PetscCall(MatSetFromOptions(A));
  PetscBool keeps_one_triangle;
  PetscCall(
      PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(A), &keeps_one_triangle, MATSEQSBAIJ, MATMPISBAIJ, ""));
  PetscCall(keeps_one_triangle ? FillSymmetric(path, A, triplets) : Fill(A, std::move(triplets)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode LoadRightHandSide(const std::string &path, const std::string &matrix_path, Vec b) {
  Triplets triplets;
  PetscInt length;
  int is_found = 0;

  PetscFunctionBeginUser;
  PetscCall(VecGetSize(b, &length));
  PetscCall(OnFirstRank(path.empty() ? matrix_path : path, [&] {
    std::optional<Triplets> found;
    if (!path.empty()) found = ReadVector(path);
    else if (IsPetscBinary(matrix_path)) found = FindPetscBinaryVector(matrix_path);
    if (!found) return;
    is_found = 1;
    triplets = std::move(*found);
    if (triplets.rows == 1 && triplets.cols == length) triplets.row = triplets.column;
    else if (triplets.rows != length || triplets.cols != 1)
      throw std::runtime_error("the right-hand side is " + Shape(triplets) + ", but must be " + std::to_string(length) +
                               " x 1");
  }));
  PetscCallMPI(MPI_Bcast(&is_found, 1, MPI_INT, 0, PETSC_COMM_WORLD));
  if (is_found && path.empty()) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "right-hand side from the matrix's file\n"));
  PetscCall(VecSet(b, is_found ? 0 : 1));
  PetscCall(VecSetValues(b, PetscInt(triplets.value.size()), triplets.row.data(), triplets.value.data(), ADD_VALUES));
  PetscCall(VecAssemblyBegin(b));
  PetscCall(VecAssemblyEnd(b));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode GetSolutionPath(std::string *path) {
  return GetOutputPath("-solution", {".mtx", ".bin", ".dat", ".petsc", ""}, path);
}

PetscErrorCode SaveVector(const std::string &path, Vec x) {
  Owned<VecScatter, VecScatterDestroy> scatter;
  OwnedVec whole;
  const PetscScalar *values;
  PetscInt length;

  PetscFunctionBeginUser;
  PetscCall(VecScatterCreateToZero(x, scatter.address(), whole.address()));
  PetscCall(VecScatterBegin(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecGetLocalSize(whole, &length));
  PetscCall(VecGetArrayRead(whole, &values));
  std::vector<PetscScalar> copy(values, values + length);
  PetscCall(VecRestoreArrayRead(whole, &values));
  PetscCall(WriteFile(path, [&](std::ostream &file) {
    if (Ending(path) == ".mtx") WriteMatrixMarket(file, copy);
    else WritePetscBinary(file, std::move(copy));
  }));
  PetscFunctionReturn(kSuccess);
}
