#include "null_space.hpp"

#include "driver.hpp"

namespace {

using OwnedNullSpace = Owned<MatNullSpace, MatNullSpaceDestroy>;

constexpr PetscReal kNearlyZero = 1e-5; // allows for files with six digits

// Gram-Schmidt, twice over.
PetscErrorCode Orthonormalise(const std::string &name, const Vectors &vectors) {
  PetscFunctionBeginUser;
  for (std::size_t j = 0; j < vectors.size(); ++j) {
    PetscScalar product;
    PetscReal rest;
    PetscCall(VecNormalize(vectors[j], &rest));
    for (std::size_t k = 0; k < 2 * j; ++k) {
      PetscCall(VecDot(vectors[j], vectors[k % j], &product));
      PetscCall(VecAXPY(vectors[j], -product, vectors[k % j]));
    }
    PetscCall(VecNormalize(vectors[j], &rest));
    PetscCheck(rest > kNearlyZero, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
               "%s: vector %zu of the null space is zero, or depends on those before it", name.c_str(), j + 1);
  }
  PetscFunctionReturn(kSuccess);
}

// The largest |A v| over the vectors, as a share of that for v with random weights on its entries.
PetscErrorCode MeasureImage(Mat A, decltype(&MatMult) multiply, const Vectors &vectors, PetscReal *share) {
  Owned<PetscRandom, PetscRandomDestroy> random;
  OwnedVec rough, image;
  PetscReal norm, usual;

  PetscFunctionBeginUser;
  PetscCall(PetscRandomCreate(PETSC_COMM_WORLD, random.address()));
  PetscCall(PetscRandomSetType(random, PETSCRANDER48));
  PetscCall(MatCreateVecs(A, rough.address(), image.address()));
  *share = 0;
  for (const OwnedVec &vector : vectors) {
    PetscCall(multiply(A, vector, image));
    PetscCall(VecNorm(image, NORM_2, &norm));
    PetscCall(VecSetRandom(rough, random));
    PetscCall(VecPointwiseMult(rough, rough, vector));
    PetscCall(multiply(A, rough, image));
    PetscCall(VecNorm(image, NORM_2, &usual));
    if (norm > 0) *share = std::max(*share, norm / usual);
  }
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode SetNullSpace(const std::string &name, const Vectors &vectors, bool is_constant, Mat A) {
  const std::vector<Vec> basis(vectors.begin(), is_constant ? vectors.begin() : vectors.end());
  OwnedNullSpace space;
  PetscReal share;

  PetscFunctionBeginUser;
  PetscCall(Orthonormalise(name, vectors));
  PetscCall(MeasureImage(A, MatMult, vectors, &share));
  PetscCheck(share <= kNearlyZero, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-null_space %s is not the matrix's: its product is %.1e of a random vector's", name.c_str(),
             double(share));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PetscBool(is_constant), PetscInt(basis.size()), basis.data(),
                               space.address()));
  PetscCall(MatSetNullSpace(A, space));
  PetscCall(MeasureImage(A, MatMultHermitianTranspose, vectors, &share));
  if (share <= kNearlyZero) PetscCall(MatSetTransposeNullSpace(A, space));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode MakeConsistent(Mat A, Vec b) {
  MatNullSpace space;
  OwnedVec removed;
  PetscReal whole, kept, lost;

  PetscFunctionBeginUser;
  PetscCall(MatGetTransposeNullSpace(A, &space));
  if (!space) PetscFunctionReturn(kSuccess);
  PetscCall(VecDuplicate(b, removed.address()));
  PetscCall(VecCopy(b, removed));
  PetscCall(VecNorm(b, NORM_2, &whole));
  PetscCall(MatNullSpaceRemove(space, b));
  PetscCall(VecNorm(b, NORM_2, &kept));
  PetscCall(VecAXPY(removed, -1, b));
  PetscCall(VecNorm(removed, NORM_2, &lost));
  PetscCheck(kept >= kNearlyZero * whole, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "the right-hand side lies in the null space; give one in the matrix's range with -rhs");
  if (lost > PETSC_SMALL * whole)
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "least squares: %.3e of b lies in the null space, and is left out\n",
                          double(lost / whole)));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SetRigidMotions(Vec coordinates, Mat A) {
  OwnedNullSpace motions;

  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceCreateRigidBody(coordinates, motions.address()));
  PetscCall(MatSetNearNullSpace(A, motions));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CopyNullSpaces(Mat from, Mat to) {
  MatNullSpace space;

  PetscFunctionBeginUser;
  PetscCall(MatGetNullSpace(from, &space));
  PetscCall(MatSetNullSpace(to, space));
  PetscCall(MatGetTransposeNullSpace(from, &space));
  PetscCall(MatSetTransposeNullSpace(to, space));
  PetscCall(MatGetNearNullSpace(from, &space));
  PetscCall(MatSetNearNullSpace(to, space));
  PetscFunctionReturn(kSuccess);
}
