! Solves -u'' = 1 on a line with Slant's types, which options can replace.
!
!   mpif90 -ffree-line-length-none poisson.F90 -o poisson $(pkg-config --cflags --libs slant)
#include <petsc/finclude/petscksp.h>
program poisson
  use petscksp
  implicit none
  PetscInt, parameter :: n = 99
  PetscInt :: first, last, i, j
  PetscScalar :: entry
  PetscReal :: largest
  PetscErrorCode :: ierr
  Mat :: A
  Vec :: u, b
  KSP :: ksp
  PC :: pc

  PetscCallA(PetscInitialize(ierr))
  PetscCallA(SlantRegisterAll(ierr))

  PetscCallA(MatCreate(PETSC_COMM_WORLD, A, ierr))
  PetscCallA(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, n, n, ierr))
  PetscCallA(MatSetType(A, 'diaadaptive', ierr))
  PetscCallA(MatSetFromOptions(A, ierr))
  PetscCallA(MatSetUp(A, ierr))
  PetscCallA(MatGetOwnershipRange(A, first, last, ierr))
  do i = first, last - 1
    do j = max(i - 1, 0), min(i + 1, n - 1)
      entry = merge(2, -1, i == j)
      PetscCallA(MatSetValue(A, i, j, entry, INSERT_VALUES, ierr))
    end do
  end do
  PetscCallA(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY, ierr))
  PetscCallA(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY, ierr))
  PetscCallA(MatCreateVecs(A, u, b, ierr))
  entry = 1d0/(n + 1)**2
  PetscCallA(VecSet(b, entry, ierr))

  PetscCallA(KSPCreate(PETSC_COMM_WORLD, ksp, ierr))
  PetscCallA(KSPSetOperators(ksp, A, A, ierr))
  PetscCallA(KSPSetType(ksp, 'tgmres', ierr))
  PetscCallA(KSPGetPC(ksp, pc, ierr))
  PetscCallA(PCSetType(pc, 'lusgs', ierr))
  PetscCallA(KSPSetFromOptions(ksp, ierr))
  PetscCallA(KSPSolve(ksp, b, u, ierr))
  PetscCallA(VecNorm(u, NORM_INFINITY, largest, ierr))
  if (first == 0) print '(a, f6.4)', 'largest ', largest

  PetscCallA(KSPDestroy(ksp, ierr))
  PetscCallA(VecDestroy(u, ierr))
  PetscCallA(VecDestroy(b, ierr))
  PetscCallA(MatDestroy(A, ierr))
  PetscCallA(PetscFinalize(ierr))
end program poisson
