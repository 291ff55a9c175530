// What the tests share: owning handles, and comparisons with stock AIJ on the host.
#pragma once

#include "problems.hpp"

#include <gtest/gtest.h>
#include <slant.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// Fails the test if a PETSc call fails.
#define OK(call) ((call) == 0 ? void() : throw std::runtime_error(#call))

namespace slant::test {

using model::Noise;
using model::Problem;
using model::Row;

constexpr auto kSuccess = PetscErrorCode(0);
constexpr PetscReal kRounding = 500 * PETSC_MACHINE_EPSILON;

template <class Handle, PetscErrorCode (*Destroy)(Handle *)>
class Owned {
public:
  Owned() = default;
  Owned(const Owned &) = delete;
  Owned &operator=(const Owned &) = delete;
  Owned(Owned &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned &operator=(Owned &&other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { EXPECT_EQ(Destroy(&handle_), 0); }

  operator Handle() const { return handle_; }
  Handle *out() { return &handle_; }

private:
  Handle handle_ = nullptr;
};
using Matrix = Owned<Mat, MatDestroy>;
using Vector = Owned<Vec, VecDestroy>;
using Solver = Owned<KSP, KSPDestroy>;

// Makes these the only options until it goes out of scope.
class ScopedOptions {
public:
  explicit ScopedOptions(const std::string &options);
  ScopedOptions(const ScopedOptions &) = delete;
  ScopedOptions &operator=(const ScopedOptions &) = delete;
  ~ScopedOptions();

private:
  Owned<PetscOptions, PetscOptionsDestroy> options_;
};

// Whether PETSc uses one.
bool OnGpu();
// Whether this run is the one for a GPU, which Slant may have without PETSc.
bool TestsGpu();
int Ranks();
int OwnRank();
// How many random cases a test runs. -seeds asks for more.
PetscInt Seeds();
// VECSTANDARD, and VECCUDA too on a GPU.
std::vector<VecType> VectorTypes();
// The formats of a matrix type, SLANT_MAT_FORMAT_AUTO included.
std::vector<SlantMatFormat> FormatsOf(MatType type);
// A matrix type that runs on the GPU if there is one.
inline MatType FastMatrix() { return MATDIAADAPTIVE; }

// In a complex build, the values get an imaginary part.
Matrix Assembled(const Problem &problem, MatType type, MPI_Comm comm = PETSC_COMM_WORLD);
Matrix Assembled(const std::string &spec, MatType type, MPI_Comm comm = PETSC_COMM_WORLD);
// Its values are real in a complex build too.
Matrix RealMatrix(const Problem &problem, MatType type = FastMatrix(), MPI_Comm comm = PETSC_COMM_WORLD);
// Sized like `model`, with a type but no preallocation.
Matrix EmptyLike(Mat model, MatType type);
void Assemble(Mat A);
// Inserts the rows of `from` with MatSetValues(), and assembles.
void InsertRows(Mat from, Mat to);
void SetRows(Mat from, Mat to, InsertMode mode); // without assembling
Matrix Converted(Mat A, MatType type);
bool Owns(Mat A, PetscInt row);
// Both assemble. In the first the row's owner sets the entry. In the second every rank does, and A may lack it.
void SetEntry(Mat A, PetscInt i, PetscInt j, PetscScalar value);
void InsertEntry(Mat A, PetscInt i, PetscInt j, PetscScalar value);

enum class Side { Columns, Rows };
// The same values for the same seed, on any number of ranks.
Vector RandomVector(Mat A, Side side, int seed, VecType type);
Vector Ones(Mat A);
Vector UnitVector(Mat A, PetscInt row);
Vector Times(Mat A, Vec x);
// Every rank sets it, and the vector is assembled.
void SetEntry(Vec v, PetscInt i, PetscScalar value);
std::vector<PetscScalar> LocalValues(Vec v);
// ||a - b|| / ||b|| in the maximum norm, or ||a|| if b is zero; infinite if either holds a NaN.
PetscReal Distance(Vec a, Vec b);

// Compares every product of A with those of `stock`. The vectors have A's own type unless types are given.
void ExpectSameProducts(Mat A, Mat stock, VecType x_type = nullptr, VecType y_type = nullptr);

SlantMatFormat FormatOf(Mat A);
std::string StorageOf(Mat A);
// What `view` prints on rank 0, on every rank.
std::string Printed(MPI_Comm comm, const std::function<PetscErrorCode(PetscViewer)> &view);
std::string InfoOf(Mat A);
// The message of the error that `call` must raise.
std::string ErrorOf(const std::function<PetscErrorCode()> &call);
SlantMemoryInfo Memory();
// How often this rank has logged the event.
int EventCount(const char *name);

} // namespace slant::test
