#include "candidates.hpp"

#include "driver.hpp"
#include "owned.hpp"

namespace {

// Whether y' A x equals (A y)' x for random vectors.
PetscErrorCode LooksHermitian(Mat A, bool *is_hermitian) {
  OwnedVec x, y, Ax, Ay;
  PetscScalar one_way, other_way;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, x.address(), Ax.address()));
  PetscCall(MatCreateVecs(A, y.address(), Ay.address()));
  PetscCall(VecSetRandom(x, nullptr));
  PetscCall(VecPointwiseMult(y, x, x));
  PetscCall(MatMult(A, x, Ax));
  PetscCall(MatMult(A, y, Ay));
  PetscCall(VecDot(Ax, y, &one_way));
  PetscCall(VecDot(x, Ay, &other_way));
  *is_hermitian = PetscAbsScalar(one_way - other_way) <= PETSC_SQRT_MACHINE_EPSILON * PetscAbsScalar(one_way);
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode HasFullDiagonal(Mat A, bool *is_full) {
  OwnedVec diagonal;
  PetscReal least;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, diagonal.address(), nullptr));
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(VecAbs(diagonal));
  PetscCall(VecMin(diagonal, nullptr, &least));
  *is_full = least > 0;
  PetscFunctionReturn(kSuccess);
}

// `block` is the size of the blocks that bdia finds on every rank, or 1.
PetscErrorCode TryBlocks(Mat A, PetscInt *block, bool *on_gpu) {
  OwnedMat packed;
  VecType type;
  PetscInt rows;

  PetscFunctionBeginUser;
  PetscCall(MatConvert(A, MATBDIA, MAT_INITIAL_MATRIX, packed.address()));
  PetscCall(MatBDIAGetBlockSize(packed, block));
  PetscCall(MatGetLocalSize(A, &rows, nullptr));
  PetscInt extremes[] = {*block, rows % *block == 0 ? -*block : -1};
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPIU_INT, MPI_MAX, PETSC_COMM_WORLD));
  if (extremes[0] != -extremes[1]) *block = 1;
  PetscCall(MatGetVecType(packed, &type));
  *on_gpu = type == std::string(VECCUDA);
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode ListCandidates(Mat A, std::vector<Candidate> *candidates, bool *on_gpu) {
  bool is_hermitian, has_full_diagonal;
  PetscInt block, declared_block;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  PetscCall(LooksHermitian(A, &is_hermitian));
  PetscCall(HasFullDiagonal(A, &has_full_diagonal));
  PetscCall(TryBlocks(A, &block, on_gpu));
  PetscCall(MatGetBlockSize(A, &declared_block));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));

  const auto add = [&](bool is_slant, const std::string &preconditioner, bool suits_cg = true) {
    const char *const type = is_slant ? (block > 1 ? MATBDIA : MATDIAADAPTIVE) : *on_gpu ? MATAIJCUSPARSE : MATAIJ;
    const std::string family = is_slant ? "slant" : "";
    std::vector<std::string> solvers{is_slant ? "tgmres -ksp_tgmres_basis single" : "gmres", family + "bcgs"};
    if (is_hermitian && suits_cg) solvers.push_back(family + "cg");
    for (const std::string &solver : solvers)
      candidates->push_back(
          {is_slant, type, std::string("-ksp_type ").append(solver).append(" -pc_type ") + preconditioner});
  };
  const std::string lusgs = block > declared_block ? "lusgs -pc_lusgs_block_size " + std::to_string(block) : "lusgs";
  for (const char *relaxation : {"", " -pc_lusgs_omega 1.5"}) add(true, lusgs + relaxation);
  add(true, "parilut", false);
  add(true, "slantamg");
  for (const bool is_slant : {true, false}) add(is_slant, "jacobi");
  const std::string stock_blocks = block > 1 && declared_block == 1 ? " -mat_block_size " + std::to_string(block) : "";
  if (block > 1 || declared_block > 1) add(false, "pbjacobi" + stock_blocks);
  if (has_full_diagonal || ranks == 1) { // or one rank alone might raise an error, which ends the job
    add(false, ranks > 1 ? "bjacobi" : "ilu");
    add(false, "gamg" + stock_blocks);
  } else {
    PetscCall(
        PetscPrintf(PETSC_COMM_WORLD, "leaving out ILU and GAMG, as the diagonal has zeros; one rank tries them\n"));
  }
  PetscFunctionReturn(kSuccess);
}
