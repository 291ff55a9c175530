#include "ksp/auto/given_pc.hpp"

#include <petsc/private/pcimpl.h>
#include <slant.h>

#include <string_view>

namespace slant::automatic {

PetscErrorCode IsDirect(PC pc, bool *is) {
  PetscBool is_factored;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny(AsObject(pc), &is_factored, PCLU, PCCHOLESKY, ""));
  *is = is_factored;
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A program that names a package for its factors may hold on to them.
PetscErrorCode IsReplaceable(PC pc, bool *is) {
  MatSolverType package = nullptr;
  PetscBool is_algebraic;
  bool is_direct;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny(AsObject(pc), &is_algebraic, PCNONE, PCJACOBI, PCPBJACOBI, PCVPBJACOBI, PCBJACOBI,
                                      PCSOR, PCEISENSTAT, PCILU, PCICC, PCLU, PCCHOLESKY, PCASM, PCGASM, PCGAMG, PCML,
                                      PCHYPRE, ""));
  PetscCall(IsDirect(pc, &is_direct));
  if (is_direct) PetscCall(PCFactorGetMatSolverType(pc, &package));
  *is = (is_algebraic || !AsObject(pc)->type_name) && (!package || std::string_view(package) == MATSOLVERPETSC);
#ifdef PETSC_HAVE_HYPRE
  PetscBool is_hypre;
  const char *method = nullptr; // the others are given discrete gradients, or the like
  PetscCall(PetscObjectTypeCompare(AsObject(pc), PCHYPRE, &is_hypre));
  if (is_hypre) PetscCall(PCHYPREGetType(pc, &method));
  if (method) *is = std::string_view(method) == "boomeramg";
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SuitsCg(PC pc, bool *suits) {
  PetscBool is_symmetric;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny(AsObject(pc), &is_symmetric, PCNONE, PCJACOBI, PCPBJACOBI, PCVPBJACOBI, PCICC,
                                      PCILU, PCGAMG, PCLUSGS, PCSLANTAMG, ""));
  *suits = is_symmetric;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProgramsParts::MakeVectors(Mat A, bool *copies) {
  bool on_device;

  PetscFunctionBegin;
  if (!out_) {
    Vec created[2];
    PetscCall(MatCreateVecs(A, &created[0], &created[1]));
    in_.reset(created[0]), out_.reset(created[1]);
  }
  PetscCall(IsOnDevice(in_.get(), &on_device));
  *copies = place_.executor().on_device() && !on_device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <class Call>
PetscErrorCode ProgramsParts::ThroughVectors(const Scalar *x, Scalar *y, const Call &call) {
  PetscFunctionBegin;
  PetscCall(place_.Deliver(x, in_.get()));
  has_failed_ = true;
  PetscCall(call(in_.get(), out_.get()));
  has_failed_ = false;
  PetscCall(place_.Fetch(out_.get(), y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// The Krylov methods never add to their result in place.
PetscErrorCode ProgramsParts::OpenProduct(Mat A, Operation operation, Multiplication *multiply) {
  const auto stock = operation == Operation::Plain ? MatMult : MatMultTranspose;

  PetscFunctionBegin;
  PetscCall(MakeVectors(A, &product_copies_));
  SlantCall(*multiply = [this, A, stock](Product product) -> PetscErrorCode {
    PetscCall(ThroughVectors(product.x, product.y, [&](Vec in, Vec out) { return stock(A, in, out); }));
    product.x = product.y;
    SlantCall(multiply_by_identity(place_.executor(), place_.rows(), product));
    return PETSC_SUCCESS;
  });
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProgramsParts::OpenPreconditioner(PC pc, Operation operation, Attempt *attempt) {
  const auto stock = operation == Operation::Plain ? PCApply : PCApplyTranspose;
  const Executor &exec = place_.executor();
  bool is_diagonal;

  PetscFunctionBegin;
  preconditioner_copies_ = false;
  PetscCall(SystemDiagonal::Suits(pc, &is_diagonal));
  if (is_diagonal) {
    PetscCall(diagonal_.Close());
    PetscCall(diagonal_.Open(exec, pc, &attempt->jacobi.emplace()));
    SlantCall(
        attempt->precondition = [exec, rows = place_.rows(), weights = *attempt->jacobi](const Scalar *r, Scalar *z) {
          return RunLogged(exec, double(rows), [&] { multiply_by_identity(exec, rows, {r, nullptr, z, 1, weights}); });
        });
  }
  if (PcAdapter *const own = PcAdapter::Of(pc)) PetscCall(own->Lend(exec, operation, &attempt->precondition));
  SlantCall(attempt->is_petscs = place_.leaders().any(!attempt->precondition));
  if (!attempt->is_petscs) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MakeVectors(pc->pmat, &preconditioner_copies_));
  SlantCall(attempt->precondition = [this, pc, stock](const Scalar *r, Scalar *z) {
    return ThroughVectors(r, z, [&](Vec in, Vec out) { return stock(pc, in, out); });
  });
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant::automatic
