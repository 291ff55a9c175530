#include "files.hpp"

#include "formats.hpp"
#include "matrix_market.hpp"
#include "memory.hpp"
#include "null_space.hpp"
#include "output.hpp"
#include "paths.hpp"
#include "petsc_binary.hpp"

#include <array>
#include <numeric>
#include <stdexcept>

namespace {

std::string Shape(const Triplets &triplets) {
  return std::to_string(triplets.rows) + " x " + std::to_string(triplets.cols);
}

void Transpose(Triplets *triplets) {
  std::swap(triplets->rows, triplets->cols);
  std::swap(triplets->row, triplets->column);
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

PetscErrorCode SetMatrix(const char *path, Triplets triplets, Mat A) {
  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] {
    if (triplets.rows != triplets.cols || triplets.rows == 0)
      throw std::runtime_error("the matrix is " + Shape(triplets) + ", but a solve needs a square one with rows");
    if (triplets.value.size() < std::size_t(triplets.rows))
      throw std::runtime_error("the " + Shape(triplets) + " matrix has fewer entries than rows, so it is singular");
  }));
  std::array<PetscInt, 2> sizes{triplets.rows, triplets.block};
  PetscCall(ShareFromFirstRank(&sizes));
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

// Makes a vector of each column, or of each row if only those have the matrix's length. `role` is for messages.
PetscErrorCode SetVectors(const std::string &path, const std::string &role, Triplets triplets, Mat A,
                          Vectors *vectors) {
  std::vector<PetscScalar> dense;
  std::vector<PetscInt> rows;
  PetscInt length;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(A, &length, nullptr));
  PetscCall(OnFirstRank(path, [&] {
    if (triplets.rows != length && triplets.cols == length) Transpose(&triplets);
    if (triplets.rows != length || triplets.cols == 0)
      throw std::runtime_error(role + " is " + Shape(triplets) + ", but must be " + std::to_string(length) +
                               " x 1, or have more such columns");
    // With the solutions and their copy, and a few kB of PETSc's for each vector.
    RequireMemory(role, double(triplets.cols) * (4.0 * double(length) * sizeof(PetscScalar) + 4096));
    dense.resize(std::size_t(length) * triplets.cols);
    for (std::size_t k = 0; k < triplets.value.size(); ++k)
      dense[std::size_t(length) * triplets.column[k] + triplets.row[k]] += triplets.value[k];
    rows.resize(length);
    std::iota(rows.begin(), rows.end(), 0);
  }));
  PetscCall(ShareFromFirstRank(&triplets.cols));
  for (PetscInt j = 0; j < triplets.cols; ++j) {
    OwnedVec &vector = vectors->emplace_back();
    PetscCall(MatCreateVecs(A, nullptr, vector.address()));
    PetscCall(VecSetValues(vector, PetscInt(rows.size()), rows.data(), dense.data() + j * rows.size(), INSERT_VALUES));
    PetscCall(VecAssemblyBegin(vector));
    PetscCall(VecAssemblyEnd(vector));
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode LoadVectors(const std::string &path, const std::string &role, Mat A, Vectors *vectors) {
  Triplets triplets;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] { triplets = ReadColumns(path); }));
  PetscCall(SetVectors(path, role, std::move(triplets), A, vectors));
  PetscFunctionReturn(kSuccess);
}

// Turns a row for each point into one column, and gives the columns that there were.
PetscInt FlattenCoordinates(Triplets *points, PetscInt unknowns) {
  if (points->rows <= 3 && points->cols > 3) Transpose(points);
  if (points->cols > 3 || PetscInt64(points->rows) * points->cols != unknowns)
    throw std::runtime_error("the coordinates are " + Shape(*points) + ", but rigid motions need one for each of the " +
                             std::to_string(unknowns) + " unknowns, in 2 or 3 columns");
  for (std::size_t k = 0; k < points->value.size(); ++k)
    points->row[k] = points->row[k] * points->cols + std::exchange(points->column[k], 0);
  points->rows = unknowns;
  return std::exchange(points->cols, 1);
}

PetscErrorCode LoadMatrixAndPoints(const SystemPaths &paths, Triplets matrix, Mat A) {
  Triplets points;
  Vectors coordinates;
  PetscInt dim = 1, block;

  PetscFunctionBeginUser;
  if (paths.coordinates.empty()) PetscFunctionReturn(SetMatrix(paths.matrix.c_str(), std::move(matrix), A));
  PetscCall(OnFirstRank(paths.coordinates, [&] {
    points = ReadColumns(paths.coordinates);
    dim = FlattenCoordinates(&points, matrix.rows);
    if (dim > 1) matrix.block = dim;
  }));
  PetscCall(ShareFromFirstRank(&dim));
  PetscCall(SetMatrix(paths.matrix.c_str(), std::move(matrix), A));
  PetscCall(MatGetBlockSize(A, &block));
  PetscCheck(dim > 1 ? block == dim : block == 2 || block == 3, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s: rigid motions need a -mat_block_size of 2 or 3, the number of axes, not %" PetscInt_FMT,
             paths.coordinates.c_str(), block);
  PetscCall(SetVectors(paths.coordinates, "the list of coordinates", std::move(points), A, &coordinates));
  PetscCall(SetRigidMotions(coordinates.front(), A));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateOnes(Mat A, Vectors *vectors) {
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, nullptr, vectors->emplace_back().address()));
  PetscCall(VecSet(vectors->back(), 1));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode SystemPaths::SetFromOptions() {
  PetscFunctionBeginUser;
  PetscCall(GetInputPath("-f", "the matrix", &matrix));
  PetscCall(GetInputPath("-rhs", "the right-hand side", &rhs));
  PetscCall(GetInputPath("-null_space", "the null space", &null_space));
  PetscCall(GetInputPath("-coordinates", "the coordinates", &coordinates));
  PetscCall(GetOutputPath("-solution", {".mtx", ".bin", ".dat", ".petsc", ""}, &solution));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode LoadMatrix(const char *path, Mat A) {
  Triplets triplets;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] { triplets = ReadSystem(path, false).matrix; }));
  PetscCall(SetMatrix(path, std::move(triplets), A));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode LoadSystem(const SystemPaths &paths, Mat A, Vectors *b) {
  StoredSystem stored;
  Vectors kernel;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(paths.matrix, [&] { stored = ReadSystem(paths.matrix, paths.rhs.empty()); }));
  bool has_rhs = stored.rhs.has_value();
  PetscCall(ShareFromFirstRank(&has_rhs));
  PetscCall(LoadMatrixAndPoints(paths, std::move(stored.matrix), A));
  if (!paths.rhs.empty()) {
    PetscCall(LoadVectors(paths.rhs, "the right-hand side", A, b));
  } else if (has_rhs) {
    PetscCall(SetVectors(paths.matrix, "the right-hand side", std::move(stored.rhs).value_or(Triplets{}), A, b));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "right-hand side from the matrix's file\n"));
  } else {
    PetscCall(CreateOnes(A, b));
  }

  if (paths.null_space.empty()) PetscFunctionReturn(kSuccess);
  const bool is_constant = paths.null_space == "constant";
  if (is_constant) PetscCall(CreateOnes(A, &kernel));
  else PetscCall(LoadVectors(paths.null_space, "the null space", A, &kernel));
  PetscCall(SetNullSpace(paths.null_space, kernel, is_constant, A));
  for (const OwnedVec &each : *b) PetscCall(MakeConsistent(A, each));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SaveVectors(const std::string &path, const Vectors &x) {
  Owned<VecScatter, VecScatterDestroy> scatter;
  OwnedVec whole;
  std::vector<PetscScalar> columns;
  PetscInt length;

  PetscFunctionBeginUser;
  PetscCall(VecScatterCreateToZero(x.front(), scatter.address(), whole.address()));
  PetscCall(VecGetLocalSize(whole, &length));
  for (const OwnedVec &each : x) {
    const PetscScalar *values;
    PetscCall(VecScatterBegin(scatter, each, whole, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterEnd(scatter, each, whole, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecGetArrayRead(whole, &values));
    columns.insert(columns.end(), values, values + length);
    PetscCall(VecRestoreArrayRead(whole, &values));
  }
  PetscCall(WriteFile(path, [&](std::ostream &file) {
    if (Ending(path) == ".mtx") return WriteMatrixMarket(file, length, columns);
    for (auto first = columns.begin(); first != columns.end(); first += length)
      WritePetscBinary(file, {first, first + length});
  }));
  PetscFunctionReturn(kSuccess);
}
