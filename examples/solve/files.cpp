#include "files.hpp"

#include "matrix_market.hpp"
#include "output.hpp"
#include "owned.hpp"
#include "throwing.hpp"

#include <array>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace {

// PETSc's binary files start with a big-endian class number, so with a zero byte.
bool IsPetscBinary(const char *path) { return std::ifstream(path).peek() == 0; }

// MatLoad() trusts the indices in a file, so this reads the arrays and checks them.
PetscErrorCode ReadBinary(const char *path, Triplets *triplets) {
  constexpr PetscErrorCode kBad = PETSC_ERR_FILE_UNEXPECTED;
  PetscViewer viewer;
  PetscInt kind, entries;

  PetscFunctionBeginUser;
  PetscCall(PetscViewerBinaryOpen(PETSC_COMM_SELF, path, FILE_MODE_READ, &viewer));
  const auto read = [&](auto *values, PetscInt count, PetscDataType type) {
    return PetscViewerBinaryRead(viewer, values, count, nullptr, type);
  };
  PetscCall(read(&kind, 1, PETSC_INT));
  const bool is_matrix = kind == MAT_FILE_CLASSID;
  PetscCheck(is_matrix || kind == VEC_FILE_CLASSID, PETSC_COMM_SELF, kBad,
             "not a PETSc matrix or vector with %d-bit indices", int(8 * sizeof(PetscInt)));
  PetscCall(read(&triplets->rows, 1, PETSC_INT));
  triplets->cols = 1;
  entries = triplets->rows;
  if (is_matrix) {
    PetscCall(read(&triplets->cols, 1, PETSC_INT));
    PetscCall(read(&entries, 1, PETSC_INT));
  }
  const PetscInt rows = triplets->rows;
  PetscCheck(rows >= 0 && triplets->cols >= 0 && entries >= 0, PETSC_COMM_SELF, kBad,
             "a size is negative, or the matrix is dense");
  const double indices = is_matrix ? 4.0 + double(rows) + double(entries) : 2;
  const double needed = indices * sizeof(PetscInt) + double(entries) * sizeof(PetscScalar);
  const auto size = double(std::filesystem::file_size(path));
  PetscCheck(needed <= size, PETSC_COMM_SELF, kBad, "truncated: it has %.0f bytes, but needs %.0f", size, needed);

  std::vector<PetscInt> lengths(rows, 1);
  triplets->column.resize(entries);
  triplets->value.resize(entries);
  if (is_matrix) {
    PetscCall(read(lengths.data(), rows, PETSC_INT));
    PetscCall(read(triplets->column.data(), entries, PETSC_INT));
  }
  PetscCall(read(triplets->value.data(), entries, PETSC_SCALAR));
  if (needed < size) { // another object may follow; anything else is the second half of complex values
    PetscCall(read(&kind, 1, PETSC_INT));
    PetscCheck(kind >= PETSC_SMALLEST_CLASSID && kind < PETSC_SMALLEST_CLASSID + 100, PETSC_COMM_SELF, kBad,
               "more values than its sizes call for; does it hold complex numbers?");
  }
  for (PetscInt i = 0; i < rows && lengths[i] >= 0 && lengths[i] <= entries - PetscInt(triplets->row.size()); ++i)
    triplets->row.insert(triplets->row.end(), lengths[i], i);
  PetscCheck(PetscInt(triplets->row.size()) == entries, PETSC_COMM_SELF, kBad,
             "the row lengths do not add up to the number of entries");
  for (const PetscInt j : triplets->column)
    PetscCheck(j >= 0 && j < triplets->cols, PETSC_COMM_SELF, kBad, "column index %" PetscInt_FMT " is out of range",
               j);
  PetscCall(
      PetscOptionsGetInt(nullptr, nullptr, "-matload_block_size", &triplets->block, nullptr)); // from the .info file
  PetscCall(PetscViewerDestroy(&viewer));
  PetscFunctionReturn(kSuccess);
}

Triplets Read(const char *path) {
  if (!IsPetscBinary(path)) return ReadMatrixMarket(path);
  Triplets triplets;
  Throwing([&] { return ReadBinary(path, &triplets); });
  return triplets;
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

PetscErrorCode WriteBinary(const std::string &path, Vec x) {
  PetscViewer viewer;

  PetscFunctionBeginUser;
  PetscCall(PetscViewerCreate(PETSC_COMM_SELF, &viewer));
  PetscCall(PetscViewerSetType(viewer, PETSCVIEWERBINARY));
  PetscCall(PetscViewerBinarySetSkipInfo(viewer, PETSC_TRUE));
  PetscCall(PetscViewerFileSetMode(viewer, FILE_MODE_WRITE));
  PetscCall(PetscViewerFileSetName(viewer, path.c_str()));
  PetscCall(VecView(x, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode LoadMatrix(const char *path, Mat A) {
  Triplets triplets;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] {
    triplets = Read(path);
    if (triplets.rows != triplets.cols || triplets.rows == 0)
      throw std::runtime_error("the matrix is " + Shape(triplets) + ", but a solve needs a square one with rows");
    if (triplets.value.size() < std::size_t(triplets.rows))
      throw std::runtime_error("the " + Shape(triplets) + " matrix has fewer entries than rows, so it is singular");
  }));
  std::array<PetscInt, 2> sizes{triplets.rows, triplets.block};
  PetscCallMPI(MPI_Bcast(sizes.data(), 2, MPIU_INT, 0, PETSC_COMM_WORLD));
  PetscCall(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, sizes[0], sizes[0]));
  if (sizes[1] > 1) PetscCall(MatSetBlockSize(A, sizes[1]));
  PetscBool has_type; // setting one first would keep the options of the user's out of -help
  PetscCall(PetscOptionsHasName(nullptr, nullptr, "-mat_type", &has_type));
  if (!has_type) PetscCall(MatSetType(A, sizes[1] > 1 ? MATBDIA : MATDIAADAPTIVE));
  PetscCall(MatSetFromOptions(A));
  PetscBool keeps_one_triangle;
  PetscCall(
      PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(A), &keeps_one_triangle, MATSEQSBAIJ, MATMPISBAIJ, ""));
  PetscCall(keeps_one_triangle ? FillSymmetric(path, A, triplets) : Fill(A, std::move(triplets)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode LoadVector(const char *path, Vec b) {
  Triplets triplets;
  PetscInt length;

  PetscFunctionBeginUser;
  PetscCall(VecGetSize(b, &length));
  PetscCall(OnFirstRank(path, [&] {
    triplets = Read(path);
    if (triplets.rows == 1 && triplets.cols == length) triplets.row = triplets.column;
    else if (triplets.rows != length || triplets.cols != 1)
      throw std::runtime_error("the right-hand side is " + Shape(triplets) + ", but must be " + std::to_string(length) +
                               " x 1");
  }));
  PetscCall(VecSet(b, 0));
  PetscCall(VecSetValues(b, PetscInt(triplets.value.size()), triplets.row.data(), triplets.value.data(), ADD_VALUES));
  PetscCall(VecAssemblyBegin(b));
  PetscCall(VecAssemblyEnd(b));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SaveVector(const char *path, Vec x) {
  VecScatter scatter;
  Vec whole;
  const PetscScalar *values;
  PetscInt length;

  PetscFunctionBeginUser;
  PetscCall(VecScatterCreateToZero(x, &scatter, &whole));
  PetscCall(VecScatterBegin(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecGetLocalSize(whole, &length));
  PetscCall(VecGetArrayRead(whole, &values));
  PetscCall(ReplaceFile(path, [&](const std::string &temporary) {
    if (std::filesystem::path(path).extension() == ".mtx") WriteMatrixMarket(temporary, {values, values + length});
    else Throwing([&] { return WriteBinary(temporary, whole); });
  }));
  PetscCall(VecRestoreArrayRead(whole, &values));
  PetscCall(VecDestroy(&whole));
  PetscCall(VecScatterDestroy(&scatter));
  PetscFunctionReturn(kSuccess);
}
