#include "support.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>

namespace slant::test {
namespace {

PetscScalar MakeScalar(double real, [[maybe_unused]] double imaginary) {
#ifdef PETSC_USE_COMPLEX
  return PetscCMPLX(real, imaginary);
#else
  return PetscScalar(real);
#endif
}

MPI_Comm CommOf(void *object) { return PetscObjectComm(static_cast<PetscObject>(object)); }

using Multiply = PetscErrorCode (*)(Mat, Vec, Vec);
using MultiplyAdd = PetscErrorCode (*)(Mat, Vec, Vec, Vec);

void ExpectSameProduct(Mat A, Mat stock, Multiply multiply, MultiplyAdd add, Side from, VecType x_type,
                       VecType y_type) {
  const Side to = from == Side::Columns ? Side::Rows : Side::Columns;
  const Vector x = RandomVector(A, from, 1, x_type), z = RandomVector(A, to, 2, x_type),
               y = RandomVector(A, to, 3, y_type);
  const Vector host_x = RandomVector(A, from, 1, VECSTANDARD), host_z = RandomVector(A, to, 2, VECSTANDARD);
  const Vector expected = RandomVector(A, to, 3, VECSTANDARD);
  OK(multiply(A, x, y));
  OK(multiply(stock, host_x, expected));
  EXPECT_LT(Distance(y, expected), kRounding) << "y = A x";
  OK(add(A, x, y, y));
  OK(add(stock, host_x, expected, expected));
  EXPECT_LT(Distance(y, expected), kRounding) << "y += A x";
  OK(add(A, x, z, y));
  OK(add(stock, host_x, host_z, expected));
  EXPECT_LT(Distance(y, expected), kRounding) << "y = z + A x";
}

} // namespace

ScopedOptions::ScopedOptions(const std::string &options) {
  OK(PetscOptionsCreate(options_.out()));
  OK(PetscOptionsInsertString(options_, ("-use_gpu_aware_mpi 0 " + options).c_str()));
  OK(PetscOptionsPush(options_));
}

ScopedOptions::~ScopedOptions() { EXPECT_EQ(PetscOptionsPop(), 0); }

bool OnGpu() {
  static const bool on_gpu = [] {
    const Matrix A = Assembled("laplace3d:2", MATDIAADAPTIVE, PETSC_COMM_SELF);
    VecType type;
    OK(MatGetVecType(A, &type));
    return std::string(type) == VECCUDA;
  }();
  return on_gpu;
}

bool TestsGpu() {
  static const bool tests_gpu = [] {
    PetscBool is_set;
    OK(PetscOptionsHasName(nullptr, nullptr, "-needs_gpu", &is_set));
    return bool(is_set);
  }();
  return tests_gpu;
}

int OwnRank() {
  int rank;
  OK(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  return rank;
}

int Ranks() {
  int ranks;
  OK(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  return ranks;
}

PetscInt Seeds() {
  PetscInt seeds = 12;
  OK(PetscOptionsGetInt(nullptr, nullptr, "-seeds", &seeds, nullptr));
  return seeds;
}

std::vector<VecType> VectorTypes() {
  if (OnGpu()) return {VECSTANDARD, VECCUDA};
  return {VECSTANDARD};
}

std::vector<SlantMatFormat> FormatsOf(MatType type) {
  std::vector<SlantMatFormat> formats{SLANT_MAT_FORMAT_AUTO,   SLANT_MAT_FORMAT_DIA, SLANT_MAT_FORMAT_BRCSD1,
                                      SLANT_MAT_FORMAT_BRCSD2, SLANT_MAT_FORMAT_CSR, SLANT_MAT_FORMAT_SLICED};
  if (std::string(type) == MATBDIA) formats.push_back(SLANT_MAT_FORMAT_INDEXED);
  return formats;
}

Matrix RealMatrix(const Problem &problem, MatType type, MPI_Comm comm) {
  Matrix A;
  OK(model::Assemble(comm, problem, type, A.out()));
  return A;
}

Matrix Assembled(const Problem &problem, MatType type, MPI_Comm comm) {
  Matrix A = RealMatrix(problem, type, comm);
  if (PetscDefined(USE_COMPLEX)) OK(MatScale(A, MakeScalar(1, 0.5)));
  return A;
}

Matrix Assembled(const std::string &spec, MatType type, MPI_Comm comm) {
  return Assembled(model::Parse(spec), type, comm);
}

Matrix EmptyLike(Mat model, MatType type) {
  Matrix A;
  PetscInt rows, cols;
  OK(MatGetLocalSize(model, &rows, &cols));
  OK(MatCreate(CommOf(model), A.out()));
  OK(MatSetSizes(A, rows, cols, PETSC_DETERMINE, PETSC_DETERMINE));
  OK(MatSetType(A, type));
  return A;
}

void Assemble(Mat A) {
  OK(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  OK(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
}

void SetRows(Mat from, Mat to, InsertMode mode) {
  PetscInt begin, end, count;
  const PetscInt *columns;
  const PetscScalar *values;
  OK(MatGetOwnershipRange(from, &begin, &end));
  for (PetscInt i = begin; i < end; ++i) {
    OK(MatGetRow(from, i, &count, &columns, &values));
    OK(MatSetValues(to, 1, &i, count, columns, values, mode));
    OK(MatRestoreRow(from, i, &count, &columns, &values));
  }
}

void InsertRows(Mat from, Mat to) {
  SetRows(from, to, INSERT_VALUES);
  Assemble(to);
}

Matrix Converted(Mat A, MatType type) {
  Matrix converted;
  OK(MatConvert(A, type, MAT_INITIAL_MATRIX, converted.out()));
  return converted;
}

bool Owns(Mat A, PetscInt row) {
  PetscInt begin, end;
  OK(MatGetOwnershipRange(A, &begin, &end));
  return row >= begin && row < end;
}

void SetEntry(Mat A, PetscInt i, PetscInt j, PetscScalar value) {
  if (Owns(A, i)) OK(MatSetValue(A, i, j, value, INSERT_VALUES));
  Assemble(A);
}

void InsertEntry(Mat A, PetscInt i, PetscInt j, PetscScalar value) {
  OK(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_TRUE));
  OK(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  OK(MatSetValue(A, i, j, value, INSERT_VALUES));
  Assemble(A);
}

Vector RandomVector(Mat A, Side side, int seed, VecType type) {
  PetscLayout rows, cols;
  PetscInt begin, end, size;
  PetscScalar *values;
  Vector v;
  OK(MatGetLayouts(A, &rows, &cols));
  OK(PetscLayoutGetRange(side == Side::Rows ? rows : cols, &begin, &end));
  OK(PetscLayoutGetSize(side == Side::Rows ? rows : cols, &size));
  if (!type) OK(MatGetVecType(A, &type));
  OK(VecCreate(CommOf(A), v.out()));
  OK(VecSetSizes(v, end - begin, size));
  OK(VecSetType(v, type));
  OK(VecGetArrayWrite(v, &values));
  for (PetscInt i = begin; i < end; ++i) values[i - begin] = MakeScalar(Noise(i, seed) - 0.5, Noise(seed, i) - 0.5);
  OK(VecRestoreArrayWrite(v, &values));
  return v;
}

Vector Ones(Mat A) {
  Vector ones = RandomVector(A, Side::Rows, 1, nullptr);
  OK(VecSet(ones, 1));
  return ones;
}

Vector UnitVector(Mat A, PetscInt row) {
  Vector unit = RandomVector(A, Side::Rows, 1, nullptr);
  OK(VecSet(unit, 0));
  SetEntry(unit, row, 1);
  return unit;
}

Vector Times(Mat A, Vec x) {
  Vector y;
  OK(VecDuplicate(x, y.out()));
  OK(MatMult(A, x, y));
  return y;
}

void SetEntry(Vec v, PetscInt i, PetscScalar value) {
  OK(VecSetValue(v, i, value, INSERT_VALUES));
  OK(VecAssemblyBegin(v));
  OK(VecAssemblyEnd(v));
}

std::vector<PetscScalar> LocalValues(Vec v) {
  const PetscScalar *array;
  PetscInt length;
  OK(VecGetLocalSize(v, &length));
  OK(VecGetArrayRead(v, &array));
  std::vector<PetscScalar> values(array, array + length);
  OK(VecRestoreArrayRead(v, &array));
  return values;
}

PetscReal Distance(Vec a, Vec b) {
  const std::vector<PetscScalar> first = LocalValues(a), second = LocalValues(b);
  double largest[2] = {0, 0};
  for (std::size_t i = 0; i < first.size(); ++i) {
    const double difference = PetscAbsScalar(first[i] - second[i]);
    largest[0] = std::isnan(difference) ? std::numeric_limits<double>::infinity() : std::max(largest[0], difference);
    largest[1] = std::max<double>(largest[1], PetscAbsScalar(second[i]));
  }
  OK(MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_DOUBLE, MPI_MAX, CommOf(a)));
  return PetscReal(largest[1] > 0 ? largest[0] / largest[1] : largest[0]);
}

void ExpectSameProducts(Mat A, Mat stock, VecType x_type, VecType y_type) {
  ExpectSameProduct(A, stock, MatMult, MatMultAdd, Side::Columns, x_type, y_type);
  SCOPED_TRACE("transposed");
  ExpectSameProduct(A, stock, MatMultTranspose, MatMultTransposeAdd, Side::Rows, x_type, y_type);
  if (!PetscDefined(USE_COMPLEX)) return;
  SCOPED_TRACE("conjugated");
  ExpectSameProduct(A, stock, MatMultHermitianTranspose, MatMultHermitianTransposeAdd, Side::Rows, x_type, y_type);
}

SlantMatFormat FormatOf(Mat A) {
  SlantMatFormat format;
  OK(MatSlantGetFormat(A, &format));
  return format;
}

std::string StorageOf(Mat A) {
  MatType type;
  OK(MatSlantGetStorageType(A, &type));
  return type ? type : "";
}

std::string Printed(MPI_Comm comm, const std::function<PetscErrorCode(PetscViewer)> &view) {
  std::string text(1 << 16, '\0');
  FILE *const file = fmemopen(text.data(), text.size() - 1, "w");
  {
    Owned<PetscViewer, PetscViewerDestroy> viewer;
    OK(PetscViewerASCIIOpenWithFILE(comm, file, viewer.out()));
    OK(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_INFO));
    OK(view(viewer));
    OK(PetscViewerPopFormat(viewer));
  }
  OK(std::fclose(file));
  OK(MPI_Bcast(text.data(), int(text.size()), MPI_CHAR, 0, comm));
  return text.substr(0, text.find('\0'));
}

std::string InfoOf(Mat A) {
  return Printed(CommOf(A), [&](PetscViewer viewer) { return MatView(A, viewer); });
}

std::string ErrorOf(const std::function<PetscErrorCode()> &call) {
  std::string message;
  const auto keep = [](MPI_Comm, int, const char *, const char *, PetscErrorCode code, PetscErrorType type,
                       const char *text, void *kept) {
    if (type == PETSC_ERROR_INITIAL) *static_cast<std::string *>(kept) = text;
    return code;
  };
  OK(PetscPushErrorHandler(keep, &message));
  EXPECT_NE(call(), 0);
  OK(PetscPopErrorHandler());
  return message;
}

SlantMemoryInfo Memory() {
  SlantMemoryInfo info;
  OK(SlantGetMemoryInfo(&info));
  return info;
}

int EventCount(const char *name) {
  PetscLogEvent event;
  PetscEventPerfInfo info;
  OK(PetscLogEventGetId(name, &event));
  OK(PetscLogEventGetPerfInfo(0, event, &info));
  return info.count;
}

} // namespace slant::test
