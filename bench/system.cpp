#include "system.hpp"

#include "memory.hpp"
#include "output.hpp"
#include "owned.hpp"
#include "petsc_binary.hpp"
#include "problems.hpp"

#include <filesystem>
#include <stdexcept>

namespace slant::bench {
namespace {

constexpr char kRhs[] = ".rhs", kCoordinates[] = ".coordinates";

// MatLoad() leaves the plain CSR that stock is timed on, but trusts the file. So that is checked first.
PetscErrorCode LoadFile(const std::string &path, Mat *A) {
  Owned<PetscViewer, PetscViewerDestroy> viewer;
  PetscInt block = 1;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] { block = ReadPetscBinary(path).block; }));
  PetscCall(ShareFromFirstRank(&block));
  PetscCall(PetscViewerCreate(PETSC_COMM_WORLD, viewer.address()));
  PetscCall(PetscViewerSetType(viewer, PETSCVIEWERBINARY));
  PetscCall(PetscViewerBinarySetSkipInfo(viewer, PETSC_TRUE));
  PetscCall(PetscViewerFileSetMode(viewer, FILE_MODE_READ));
  PetscCall(PetscViewerFileSetName(viewer, path.c_str()));
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetBlockSize(*A, block));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(MatLoad(*A, viewer));
  PetscFunctionReturn(kSuccess);
}

// Composes the vector of the file path + ending with A, if there is one.
PetscErrorCode LoadVector(const std::string &path, const char *ending, Mat A) {
  Triplets read;
  OwnedVec v;
  PetscInt rows;
  std::error_code unreadable;

  PetscFunctionBeginUser;
  if (!std::filesystem::exists(path + ending, unreadable)) PetscFunctionReturn(kSuccess);
  PetscCall(MatGetSize(A, &rows, nullptr));
  PetscCall(OnFirstRank(path + ending, [&] {
    read = ReadPetscBinary(path + ending);
    if (read.rows != rows || read.cols != 1) throw std::runtime_error("it is no vector of the matrix's size");
  }));
  PetscCall(MatCreateVecs(A, nullptr, v.address()));
  PetscCall(VecSetValues(v, PetscInt(read.value.size()), read.row.data(), read.value.data(), ADD_VALUES));
  PetscCall(VecAssemblyBegin(v));
  PetscCall(VecAssemblyEnd(v));
  PetscCall(PetscObjectCompose(reinterpret_cast<PetscObject>(A), ending, reinterpret_cast<PetscObject>(Vec(v))));
  PetscFunctionReturn(kSuccess);
}

// The entries are estimated from a sample of the rows.
PetscErrorCode CheckModelFits(const std::string &spec, const model::Problem &problem) {
  const PetscInt stride = problem.rows / 1009 + 1;
  PetscMPIInt ranks;
  model::Row sample;
  double entries = 0;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < problem.rows; i += stride) {
    sample.clear();
    problem.fill(i, sample);
    entries += double(sample.size()) * double(stride);
  }
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(CheckFits(spec, {entries, 2 * double(problem.rows), entries / ranks}, VECSTANDARD));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode FindVector(Mat original, const char *ending, Vec *v) {
  return PetscObjectQuery(reinterpret_cast<PetscObject>(original), ending, reinterpret_cast<PetscObject *>(v));
}

PetscErrorCode AnnihilatesConstants(Mat A, bool *does) {
  OwnedVec ones, sums;
  PetscReal largest_sum, norm;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, ones.address(), sums.address()));
  PetscCall(VecSet(ones, 1));
  PetscCall(MatMult(A, ones, sums));
  PetscCall(VecNorm(sums, NORM_INFINITY, &largest_sum));
  PetscCall(MatNorm(A, NORM_INFINITY, &norm));
  *does = largest_sum <= 100 * PETSC_MACHINE_EPSILON * norm;
  PetscFunctionReturn(kSuccess);
}

// PETSc makes rigid motions on the host, but the clock starts once the system is where it is used.
PetscErrorCode CopyBeside(Mat A, MatNullSpace space, MatNullSpace *copy) {
  const Vec *vectors;
  PetscInt count;

  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceGetVecs(space, nullptr, &count, &vectors));
  std::vector<Vec> copies(count);
  for (PetscInt k = 0; k < count; ++k) {
    PetscCall(MatCreateVecs(A, nullptr, &copies[k]));
    PetscCall(VecCopy(vectors[k], copies[k]));
    PetscCall(VecScale(copies[k], -1)); // brings it to the device
  }
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, count, copies.data(), copy));
  for (Vec &each : copies) PetscCall(VecDestroy(&each));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode LoadProblem(const std::string &spec, Mat *original) {
  PetscFunctionBeginUser;
  if (IsFile(spec)) {
    PetscCall(LoadFile(spec, original));
    for (const char *ending : {kRhs, kCoordinates}) PetscCall(LoadVector(spec, ending, *original));
    PetscFunctionReturn(kSuccess);
  }
  try {
    const model::Problem problem = model::Parse(spec);
    PetscCall(CheckModelFits(spec, problem));
    PetscCall(model::Assemble(PETSC_COMM_WORLD, problem, MATAIJ, original));
  } catch (const std::invalid_argument &error) {
    SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG, "%s", error.what());
  }
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode AttachNullSpaces(Mat original, Mat A) {
  Owned<MatNullSpace, MatNullSpaceDestroy> constants, motions, beside;
  OwnedVec points;
  Vec coordinates;
  bool is_singular;

  PetscFunctionBeginUser;
  PetscCall(AnnihilatesConstants(original, &is_singular));
  if (is_singular) PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.address()));
  PetscCall(MatSetNullSpace(A, constants));
  PetscCall(FindVector(original, kCoordinates, &coordinates));
  if (!coordinates) PetscFunctionReturn(kSuccess);
  PetscCall(MatCreateVecs(A, nullptr, points.address()));
  PetscCall(VecCopy(coordinates, points));
  PetscCall(MatNullSpaceCreateRigidBody(points, motions.address()));
  PetscCall(CopyBeside(A, motions, beside.address()));
  PetscCall(MatSetNearNullSpace(A, beside));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SetRightHandSide(Mat original, Vec b) {
  Vec rhs;

  PetscFunctionBeginUser;
  PetscCall(FindVector(original, kRhs, &rhs));
  PetscCall(rhs ? VecCopy(rhs, b) : VecSet(b, 1));
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
