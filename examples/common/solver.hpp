// Linear solves whose outcome can be trusted.
#pragma once

#include <petscksp.h>

#include <string>

// Call after KSPSetFromOptions(). Unless the options say otherwise, methods that can do so test the residual without
// the preconditioner, so that a tolerance means the same for all.
PetscErrorCode PreferTrueResidual(KSP ksp);

// Lets the inner solvers of a preconditioner that is set up read their options, if any are unread. Some wait for its
// first application.
PetscErrorCode ReadInnerOptions(KSP ksp);

// KSPSolve(), but an error leaks the solver, as PETSc can crash in destroying one that stopped halfway.
PetscErrorCode SolveOrAbandon(KSP ksp, Vec b, Vec x);

// Solves, and adds to the count of iterations. A solve that does not converge is an error that names its `subject`.
PetscErrorCode SolveOrFail(KSP ksp, Vec b, Vec x, const char *subject, PetscInt64 *iterations);

// As in "seqaij", or "bdia over seqaij".
PetscErrorCode NameMatrixType(Mat A, std::string *name);

// Prints "solver NAME: METHOD with PRECONDITIONER on MATRIX TYPE".
PetscErrorCode DescribeSolver(const char *name, KSP ksp);
