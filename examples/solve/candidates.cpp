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

// The flops of an LU factorisation, by MUMPS's analysis or else as for a dense matrix.
PetscErrorCode EstimateFactorisation(Mat A, PetscReal *flops) {
  PetscFunctionBeginUser;
#ifdef PETSC_HAVE_MUMPS
  OwnedMat factors;
  MatFactorInfo info;
  PetscCall(MatFactorInfoInitialize(&info));
  PetscCall(MatGetFactor(A, MATSOLVERMUMPS, MAT_FACTOR_LU, factors.address()));
  PetscCall(MatLUFactorSymbolic(factors, A, nullptr, nullptr, &info));
  PetscCall(MatMumpsGetRinfog(factors, 1, flops));
#else
  PetscInt rows;
  PetscCall(MatGetSize(A, &rows, nullptr));
  *flops = 2 * PetscPowRealInt(PetscReal(rows), 3) / 3;
#endif
  PetscFunctionReturn(kSuccess);
}

// A factorisation cannot be stopped, so none is begun that would take far longer than `limit` seconds.
PetscErrorCode AddDirectSolvers(Mat A, PetscReal limit, bool is_parallel, std::vector<Candidate> *candidates) {
  constexpr PetscReal kFlopsPerSecond = 2e9; // of one core with the reference BLAS
  std::vector<std::string> packages;
  PetscReal flops;

  PetscFunctionBeginUser;
  if (PetscDefined(HAVE_MUMPS)) packages.emplace_back(MATSOLVERMUMPS " -mat_mumps_icntl_14 200"); // room to pivot
  if (PetscDefined(HAVE_SUITESPARSE) && !is_parallel) packages.emplace_back(MATSOLVERUMFPACK);
  if (packages.empty() && !is_parallel) packages.emplace_back(MATSOLVERPETSC);
  if (packages.empty()) PetscFunctionReturn(kSuccess);
  PetscCall(EstimateFactorisation(A, &flops));
  if (flops > kFlopsPerSecond * limit)
    PetscFunctionReturn(PetscPrintf(PETSC_COMM_WORLD,
                                    "leaving out direct solvers, which may take %.1e flops; raise -compare_limit\n",
                                    double(flops)));
  for (const std::string &package : packages) // GMRES makes up for weak pivots
    candidates->push_back({false, MATAIJ, "-ksp_type gmres -pc_type lu -pc_factor_mat_solver_type " + package});
  PetscFunctionReturn(kSuccess);
}

// PETSc's defaults suit a GPU and two dimensions. On the host their levels are dense in three.
std::vector<std::string> HypreVariants() {
  if (!PetscDefined(HAVE_HYPRE) || PetscDefined(USE_COMPLEX)) return {};
  if (PetscDefined(HAVE_HYPRE_DEVICE)) return {"hypre"};
  return {"hypre", "hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "
                   "-pc_hypre_boomeramg_P_max 4"};
}

} // namespace

PetscErrorCode ListCandidates(Mat A, PetscReal limit, std::vector<Candidate> *candidates, bool *on_gpu) {
  bool is_hermitian, has_full_diagonal;
  PetscInt block, declared_block;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  PetscCall(LooksHermitian(A, &is_hermitian));
  PetscCall(HasFullDiagonal(A, &has_full_diagonal));
  PetscCall(TryBlocks(A, &block, on_gpu));
  PetscCall(MatGetBlockSize(A, &declared_block));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));

  const std::string slant = block > 1 ? MATBDIA : MATDIAADAPTIVE, stock = *on_gpu ? MATAIJCUSPARSE : MATAIJ;
  const auto add = [&](const std::string &type, const std::string &preconditioner, bool suits_cg = true) {
    const bool is_slant = type == slant;
    const std::string family = is_slant ? "slant" : "";
    std::vector<std::string> solvers{is_slant ? "tgmres -ksp_tgmres_basis single" : "gmres", family + "bcgs"};
    if (is_hermitian && suits_cg) solvers.push_back(family + "cg");
    for (const std::string &solver : solvers)
      candidates->push_back(
          {is_slant, type, std::string("-ksp_type ").append(solver).append(" -pc_type ") + preconditioner});
  };
  const std::string lusgs = block > declared_block ? "lusgs -pc_lusgs_block_size " + std::to_string(block) : "lusgs";
  candidates->push_back({true, slant, "-ksp_type slant"});
  for (const char *relaxation : {"", " -pc_lusgs_omega 1.5"}) add(slant, lusgs + relaxation);
  add(slant, "parilut", false);
  add(slant, "slantamg");
  for (const std::string &type : {slant, stock}) add(type, "jacobi");
  const std::string stock_blocks = block > 1 && declared_block == 1 ? " -mat_block_size " + std::to_string(block) : "";
  if (block > 1 || declared_block > 1) add(stock, "pbjacobi" + stock_blocks);
  if (has_full_diagonal || ranks == 1) { // or one rank alone might raise an error, which ends the job
    add(stock, ranks > 1 ? "bjacobi" : "ilu");
    add(stock, "gamg" + stock_blocks);
  } else {
    PetscCall(
        PetscPrintf(PETSC_COMM_WORLD, "leaving out ILU and GAMG, as the diagonal has zeros; one rank tries them\n"));
  }
  if (has_full_diagonal) // hypre divides by it
    for (const std::string &variant : HypreVariants())
      add(PetscDefined(HAVE_HYPRE_DEVICE) ? stock : MATAIJ, variant + stock_blocks);
  PetscCall(AddDirectSolvers(A, limit, ranks > 1, candidates));
  PetscFunctionReturn(kSuccess);
}
