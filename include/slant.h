/*
  Slant: matrix types and solvers for PETSc that run at the GPU's memory speed.

  A program needs this header only to call Slant directly. Any PETSc program can load the library with
  -dll_append PREFIX/lib/libslant.so and choose its types by options.
*/
#ifndef SLANT_H
#define SLANT_H

#include <petscksp.h>

#ifdef __cplusplus
#define SLANT_EXTERN extern "C" __attribute__((visibility("default")))
#else
#define SLANT_EXTERN extern __attribute__((visibility("default")))
#endif

/*
  Registers all of Slant's types. A program that links Slant calls it after PetscInitialize(), on every rank.
  Further calls do nothing.
*/
SLANT_EXTERN PetscErrorCode SlantRegisterAll(void);

/*
  Both matrix types are AIJ matrices (AIJCUSPARSE where there is a GPU) with a packed copy that serves the products.
  Once a matrix is assembled, MatGetType() gives the stock name; MatSlantGetStorageType() gives these.
*/
#define MATDIAADAPTIVE "diaadaptive" /* diagonals */
#define MATBDIA "bdia"               /* diagonals of blocks */

typedef enum {
  SLANT_MAT_FORMAT_AUTO,   /* search the others */
  SLANT_MAT_FORMAT_DIA,    /* one list of diagonals for all rows */
  SLANT_MAT_FORMAT_BRCSD1, /* a new list where a diagonal enters or leaves the matrix */
  SLANT_MAT_FORMAT_BRCSD2, /* a list for every 128 (block) rows */
  SLANT_MAT_FORMAT_CSR,    /* no packed copy */
  SLANT_MAT_FORMAT_INDEXED /* one index for each block; MATBDIA only */
} SlantMatFormat;
SLANT_EXTERN const char *const SlantMatFormats[];

/* Not collective. Gives MATDIAADAPTIVE, MATBDIA, or NULL for any other matrix. */
SLANT_EXTERN PetscErrorCode MatSlantGetStorageType(Mat A, MatType *type);

/* Logically collective. As in PETSc, these setters do nothing to a matrix of another type. */
SLANT_EXTERN PetscErrorCode MatSlantSetFormat(Mat A, SlantMatFormat format);
SLANT_EXTERN PetscErrorCode MatSlantSetCompression(Mat A, PetscBool compress);
/* PETSC_DECIDE takes the matrix's own block size, or detects one if that is 1. */
SLANT_EXTERN PetscErrorCode MatBDIASetBlockSize(Mat A, PetscInt bs);

/*
  Not collective. These describe this rank's diagonal block of an assembled matrix, and pack it if it is out of date.
  The format is never SLANT_MAT_FORMAT_AUTO. The size is that of the packed copy, which is zero with CSR.
*/
SLANT_EXTERN PetscErrorCode MatSlantGetFormat(Mat A, SlantMatFormat *format);
SLANT_EXTERN PetscErrorCode MatSlantGetPackedBytes(Mat A, PetscInt64 *bytes);
SLANT_EXTERN PetscErrorCode MatBDIAGetBlockSize(Mat A, PetscInt *bs);

/* Restarted GMRES with a contiguous basis. KSPGMRESSetRestart() and KSPGMRESGetRestart() apply to it. */
#define KSPTGMRES "tgmres"

/* How the basis is stored. Arithmetic is always in PETSc's precision. */
typedef enum { KSP_TGMRES_BASIS_DOUBLE, KSP_TGMRES_BASIS_SINGLE } KSPTGMRESBasisType;
SLANT_EXTERN const char *const KSPTGMRESBasisTypes[];

/* Logically collective. These do nothing to a solver of another type. */
SLANT_EXTERN PetscErrorCode KSPTGMRESSetBasisType(KSP ksp, KSPTGMRESBasisType type);
/* Allows a preconditioner that varies between applications. It implies right preconditioning. */
SLANT_EXTERN PetscErrorCode KSPTGMRESSetFlexible(KSP ksp, PetscBool flexible);
/* Whether to recompute the residual before reporting convergence. Turn it off for an inexact shell operator. */
SLANT_EXTERN PetscErrorCode KSPTGMRESSetVerify(KSP ksp, PetscBool verify);

#endif
