/*
  Slant: matrix types and solvers for PETSc that run at the GPU's memory speed.

  A program needs this header only to call Slant directly. Any PETSc program can load the library with
  -dll_append PREFIX/lib/libslant.so and choose its types by options.
*/
#ifndef SLANT_H
#define SLANT_H

#include <petscksp.h>

#define SLANT_VERSION_MAJOR 0
#define SLANT_VERSION_MINOR 2
#define SLANT_VERSION_PATCH 0
/* Whether this header is of that version or a later one. */
#define SLANT_VERSION_GE(major, minor, patch)                                                                          \
  (SLANT_VERSION_MAJOR != (major)   ? SLANT_VERSION_MAJOR > (major)                                                    \
   : SLANT_VERSION_MINOR != (minor) ? SLANT_VERSION_MINOR > (minor)                                                    \
                                    : SLANT_VERSION_PATCH >= (patch))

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

typedef struct {
  PetscInt64 allocations;        /* of arrays so far, on the host and the GPU */
  PetscInt64 gpu_bytes;          /* in use */
  PetscInt64 gpu_peak_bytes;     /* since the last call */
  PetscInt64 gpu_reserved_bytes; /* in use, or kept by Slant's pool for reuse */
} SlantMemoryInfo;

/* Not collective. Describes Slant's own memory on this rank, and waits for its work on the GPU. */
SLANT_EXTERN PetscErrorCode SlantGetMemoryInfo(SlantMemoryInfo *info);

/*
  The solver that chooses its method, and solves on the GPU where that gains, whatever the program's matrix and vectors
  are. It installs the preconditioner PCSLANT, which holds that choice, unless the program's own must stay.
*/
#define KSPSLANT "slant"
#define PCSLANT "slant"

typedef enum { KSP_SLANT_LOCATION_AUTO, KSP_SLANT_LOCATION_HOST, KSP_SLANT_LOCATION_GPU } KSPSlantLocation;
SLANT_EXTERN const char *const KSPSlantLocations[];

typedef enum {
  KSP_SLANT_METHOD_AUTO,
  KSP_SLANT_METHOD_CG,
  KSP_SLANT_METHOD_BCGS,
  KSP_SLANT_METHOD_GMRES
} KSPSlantMethod;
SLANT_EXTERN const char *const KSPSlantMethods[];

typedef enum {
  KSP_SLANT_PRECONDITIONER_AUTO,
  KSP_SLANT_PRECONDITIONER_JACOBI,
  KSP_SLANT_PRECONDITIONER_LUSGS,
  KSP_SLANT_PRECONDITIONER_MULTIGRID,
  KSP_SLANT_PRECONDITIONER_STOKES, /* a saddle point whose Schur complement is like a mass matrix */
  KSP_SLANT_PRECONDITIONER_DARCY,  /* one whose Schur complement is like a Laplacian */
  KSP_SLANT_PRECONDITIONER_PARILUT,
  KSP_SLANT_PRECONDITIONER_LU,
  KSP_SLANT_PRECONDITIONER_GIVEN /* the program's own; it cannot be set */
} KSPSlantPreconditioner;
SLANT_EXTERN const char *const KSPSlantPreconditioners[];

/* Logically collective. These do nothing to a solver of another type. The last three take PETSC_DECIDE. */
SLANT_EXTERN PetscErrorCode KSPSlantSetLocation(KSP ksp, KSPSlantLocation location);
SLANT_EXTERN PetscErrorCode KSPSlantSetMethod(KSP ksp, KSPSlantMethod method);
SLANT_EXTERN PetscErrorCode KSPSlantSetPreconditioner(KSP ksp, KSPSlantPreconditioner preconditioner);
/* The GPU's number among those that the rank sees. It may differ between ranks. */
SLANT_EXTERN PetscErrorCode KSPSlantSetGPU(KSP ksp, PetscInt gpu);
/* The most that Slant's arrays may take of it, in units of 10^6 bytes. */
SLANT_EXTERN PetscErrorCode KSPSlantSetGPUMemory(KSP ksp, PetscInt megabytes);
/* The most ranks whose rows are gathered onto one. */
SLANT_EXTERN PetscErrorCode KSPSlantSetGather(KSP ksp, PetscInt ranks);

/* Not collective. What the last solve ended with; all are AUTO before the first. Any pointer may be NULL. */
SLANT_EXTERN PetscErrorCode KSPSlantGetChoice(KSP ksp, KSPSlantLocation *location, KSPSlantMethod *method,
                                              KSPSlantPreconditioner *preconditioner);

/*
  Both matrix types are AIJ matrices (AIJCUSPARSE where there is a GPU) with a packed copy that serves the products.
  Once a matrix is assembled, MatGetType() gives the stock name; MatSlantGetStorageType() gives these.
*/
#define MATDIAADAPTIVE "diaadaptive" /* diagonals */
#define MATBDIA "bdia"               /* diagonals of blocks */

typedef enum {
  SLANT_MAT_FORMAT_AUTO,    /* search the others */
  SLANT_MAT_FORMAT_DIA,     /* one list of diagonals for all rows */
  SLANT_MAT_FORMAT_BRCSD1,  /* a new list where a diagonal enters or leaves the matrix */
  SLANT_MAT_FORMAT_BRCSD2,  /* a list for every 128 (block) rows */
  SLANT_MAT_FORMAT_CSR,     /* no packed copy */
  SLANT_MAT_FORMAT_INDEXED, /* one index for each block; MATBDIA only */
  SLANT_MAT_FORMAT_SLICED   /* any pattern, in slices of rows of like length */
} SlantMatFormat;
SLANT_EXTERN const char *const SlantMatFormats[];

/* Not collective. Gives MATDIAADAPTIVE, MATBDIA, or NULL for any other matrix. */
SLANT_EXTERN PetscErrorCode MatSlantGetStorageType(Mat A, MatType *type);

/* Logically collective. As in PETSc, these setters do nothing to a matrix of another type. */
SLANT_EXTERN PetscErrorCode MatSlantSetFormat(Mat A, SlantMatFormat format);
SLANT_EXTERN PetscErrorCode MatSlantSetCompression(Mat A, PetscBool compress);
/*
  A matrix on the program's own arrays, as from MatCreateSeqAIJWithArrays(), is packed only if the program promises to
  assemble it after each change to them.
*/
SLANT_EXTERN PetscErrorCode MatSlantSetChangesAnnounced(Mat A, PetscBool announced);
/* PETSC_DECIDE takes the matrix's own block size, or detects one if that is 1. */
SLANT_EXTERN PetscErrorCode MatBDIASetBlockSize(Mat A, PetscInt bs);

/*
  Not collective. These describe this rank's diagonal block of an assembled matrix, and pack it if it is out of date.
  The format is never SLANT_MAT_FORMAT_AUTO. The size is that of the packed copy, which is zero with CSR.
*/
SLANT_EXTERN PetscErrorCode MatSlantGetFormat(Mat A, SlantMatFormat *format);
SLANT_EXTERN PetscErrorCode MatSlantGetPackedBytes(Mat A, PetscInt64 *bytes);
SLANT_EXTERN PetscErrorCode MatBDIAGetBlockSize(Mat A, PetscInt *bs);

/* Conjugate gradients in three passes over memory. KSPCGSetType() applies to it. */
#define KSPSLANTCG "slantcg"
/* BiCGStab in four passes over memory, which restarts after a breakdown. */
#define KSPSLANTBCGS "slantbcgs"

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

/* Symmetric Gauss-Seidel over domains that a GPU sweeps side by side. */
#define PCLUSGS "lusgs"

typedef enum {
  PC_LUSGS_COLLISION, /* a domain waits for its neighbours' values */
  PC_LUSGS_DELAY      /* a domain reads their values from the sweep before */
} PCLUSGSType;
SLANT_EXTERN const char *const PCLUSGSTypes[];

/* The order of the domains. */
typedef enum {
  PC_SLANT_ORDERING_COLOURED, /* colour by colour, so that few wait */
  PC_SLANT_ORDERING_NATURAL,  /* as the matrix numbers them */
  PC_SLANT_ORDERING_AUTO      /* for parilut: natural only where colours would cost many iterations */
} PCSlantOrdering;
SLANT_EXTERN const char *const PCSlantOrderings[];

/* Logically collective. These do nothing to a preconditioner of another type. */
SLANT_EXTERN PetscErrorCode PCLUSGSSetType(PC pc, PCLUSGSType type);
/* Zero gives plain delay. More give an operator that is positive definite if the matrix is. */
SLANT_EXTERN PetscErrorCode PCLUSGSSetDelaySteps(PC pc, PetscInt steps);
SLANT_EXTERN PetscErrorCode PCLUSGSSetOrdering(PC pc, PCSlantOrdering ordering);
SLANT_EXTERN PetscErrorCode PCLUSGSSetSweeps(PC pc, PetscInt sweeps);
SLANT_EXTERN PetscErrorCode PCLUSGSSetOmega(PC pc, PetscReal omega);
SLANT_EXTERN PetscErrorCode PCLUSGSSetDiagonalShift(PC pc, PetscScalar shift);
/* The most rows in a domain, and the rows in a pivot. Both take PETSC_DECIDE. */
SLANT_EXTERN PetscErrorCode PCLUSGSSetDomainSize(PC pc, PetscInt rows);
SLANT_EXTERN PetscErrorCode PCLUSGSSetBlockSize(PC pc, PetscInt bs);

/* Threshold ILU whose pattern is found by parallel steps. */
#define PCPARILUT "parilut"

/* Logically collective. These do nothing to a preconditioner of another type. */
/* Each factor has at most `fill` times the entries of the matrix's triangle, the diagonal included. */
SLANT_EXTERN PetscErrorCode PCParILUTSetFill(PC pc, PetscReal fill);
SLANT_EXTERN PetscErrorCode PCParILUTSetSteps(PC pc, PetscInt steps);
/* Whether the values come from exact elimination on the final pattern, or from the last step's sweep. */
SLANT_EXTERN PetscErrorCode PCParILUTSetExactValues(PC pc, PetscBool exact);
SLANT_EXTERN PetscErrorCode PCParILUTSetScale(PC pc, PetscBool scale);
SLANT_EXTERN PetscErrorCode PCParILUTSetDiagonalShift(PC pc, PetscScalar shift);
SLANT_EXTERN PetscErrorCode PCParILUTSetOrdering(PC pc, PCSlantOrdering ordering);
/* The most rows in a domain, or PETSC_DECIDE. */
SLANT_EXTERN PetscErrorCode PCParILUTSetDomainSize(PC pc, PetscInt rows);

/* Algebraic multigrid that sets up on the GPU. It takes modes from MatSetNearNullSpace() or PCSetCoordinates(). */
#define PCSLANTAMG "slantamg"

typedef enum {
  PC_SLANTAMG_CYCLE_AUTO, /* V, with a second visit to the level below a scalar stencil */
  PC_SLANTAMG_CYCLE_V,
  PC_SLANTAMG_CYCLE_W
} PCSlantAMGCycleType;
SLANT_EXTERN const char *const PCSlantAMGCycleTypes[];

typedef enum { PC_SLANTAMG_SMOOTHER_CHEBYSHEV, PC_SLANTAMG_SMOOTHER_LUSGS } PCSlantAMGSmootherType;
SLANT_EXTERN const char *const PCSlantAMGSmootherTypes[];

/* Logically collective. These do nothing to a preconditioner of another type. */
/* A link is strong from this share of its point's strongest. */
SLANT_EXTERN PetscErrorCode PCSlantAMGSetStrength(PC pc, PetscReal strength);
SLANT_EXTERN PetscErrorCode PCSlantAMGSetSmootherType(PC pc, PCSlantAMGSmootherType type);
SLANT_EXTERN PetscErrorCode PCSlantAMGSetSmoothingSteps(PC pc, PetscInt steps);
SLANT_EXTERN PetscErrorCode PCSlantAMGSetCycleType(PC pc, PCSlantAMGCycleType type);
/* The most rows of the level that is inverted. */
SLANT_EXTERN PetscErrorCode PCSlantAMGSetCoarseSize(PC pc, PetscInt rows);
/* Whether an isotropic stencil is coarsened by boxes, and not by aggregates. */
SLANT_EXTERN PetscErrorCode PCSlantAMGSetBoxes(PC pc, PetscBool boxes);
/* Whether the transfers are kept while new values resemble those that they were made for. */
SLANT_EXTERN PetscErrorCode PCSlantAMGSetReuse(PC pc, PetscBool reuse);

/* How a preconditioner stores its off-diagonal values. Pivots, vectors and arithmetic stay in PETSc's precision. */
typedef enum { SLANT_PRECISION_DOUBLE, SLANT_PRECISION_SINGLE } SlantPrecision;
SLANT_EXTERN const char *const SlantPrecisions[];

/* Logically collective. It does nothing to a preconditioner that is not one of Slant's. */
SLANT_EXTERN PetscErrorCode PCSlantSetPrecision(PC pc, SlantPrecision precision);

/*
  Not collective. These describe one of Slant's preconditioners after its setup.
  The first gives the first global row without a usable pivot, or -1; it is the same on every rank.
  The second is for lusgs and parilut.
  It lists this rank's rows, counted from zero, in the order of the forward sweep. The caller destroys the list.
*/
SLANT_EXTERN PetscErrorCode PCSlantGetFailedRow(PC pc, PetscInt *row);
SLANT_EXTERN PetscErrorCode PCSlantGetRowOrder(PC pc, IS *rows);

#endif
