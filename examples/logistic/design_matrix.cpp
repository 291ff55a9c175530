#include "design_matrix.hpp"

#include "loop.hpp"
#include "objects.hpp"

namespace {

#ifdef __CUDACC__
// A warp takes a row. The squares are formed in passing, as a matrix of them would double the memory and the upload.
template <class Index>
PetscErrorCode AddSquaresOnGpu(Mat A, Vec z, Vec w) {
  constexpr PetscInt kLanes = 32, kMostWarps = 1 << 20;
  const Index *start, *feature;
  const PetscScalar *value;
  PetscInt rows;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(A, &rows, nullptr));
  PetscCall(MatSeqAIJCUSPARSEGetArrayRead(A, &value));
  PetscCall(MatSeqAIJCUSPARSEGetIJ(A, PETSC_FALSE, &start, &feature));
  const PetscInt warps = PetscMin(rows, kMostWarps);
  const auto add_rows = LOOP_BODY(PetscInt thread, const PetscScalar *weight, PetscScalar *sum) {
    for (PetscInt64 i = thread / kLanes; i < rows; i += warps)
      for (PetscInt64 k = PetscInt64(start[i]) + thread % kLanes; k < start[i + 1]; k += kLanes) {
        const PetscScalar term = weight[i] * value[k] * value[k];
#ifdef __CUDA_ARCH__
        atomicAdd(sum + feature[k], term);
#else
        sum[feature[k]] += term;
#endif
      }
  };
  PetscCall(ForEach(warps * kLanes, add_rows, Read{z}, Update{w}));
  PetscCall(MatSeqAIJCUSPARSERestoreIJ(A, PETSC_FALSE, &start, &feature));
  PetscCall(MatSeqAIJCUSPARSERestoreArrayRead(A, &value));
  PetscFunctionReturn(kSuccess);
}
#endif

// w_j += sum over i of z_i A_ij^2, where `share` holds the host's arrays of A.
PetscErrorCode AddSquares([[maybe_unused]] Mat A, const Examples &share, Vec z, Vec w) {
  const auto add_on_host = [&](const PetscScalar *weight, PetscScalar *sum) {
    for (std::size_t i = 0; i < share.label.size(); ++i)
      for (PetscInt k = share.start[i]; k < share.start[i + 1]; ++k)
        sum[share.feature[k]] += weight[i] * share.value[k] * share.value[k];
    return kSuccess;
  };

  PetscFunctionBeginUser;
  if (share.value.empty()) PetscFunctionReturn(kSuccess); // then A has no arrays on the GPU
#ifdef __CUDACC__
  using Index = std::conditional_t<PETSC_VERSION_LT(3, 26, 0), int, PetscInt>;
  bool on_gpu;
  PetscCall(IsOnGpu(z, &on_gpu));
  if (on_gpu) PetscFunctionReturn(AddSquaresOnGpu<Index>(A, z, w));
#endif
  PetscCall(WithArrays(add_on_host, Read{z}, Update{w}));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode DesignMatrix::Create(DataSet &data, const StorageTypes &types) {
  Examples &share = data.share;
  PetscBool forms_transpose = PETSC_FALSE;
  OwnedVec z;

  PetscFunctionBeginUser;
  data_ = &data;
  vec_type_ = types.vec;
  // Data have neither diagonals nor runs of equal rows, so do not look.
  PetscCall(SetDefaultOptions({{"-mat_diaadaptive_format", "sliced"}, {"-mat_no_inode", "true"}}));
  PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, data.examples(), data.own_features, share.start.data(),
                                      share.feature.data(), share.value.data(), block_.address()));
  PetscCall(MatConvert(block_, types.mat.c_str(), MAT_INPLACE_MATRIX, block_.address()));
  PetscCall(MatSlantSetChangesAnnounced(block_, PETSC_TRUE));
  PetscCall(PetscOptionsGetBool(nullptr, nullptr, "-mat_form_explicit_transpose", &forms_transpose, nullptr));
  if (forms_transpose) PetscCall(MatSetOption(block_, MAT_FORM_EXPLICIT_TRANSPOSE, PETSC_TRUE));
  if (data.cuts.size() == 2) PetscFunctionReturn(kSuccess);

  PetscCall(CreateExampleVector(z.address()));
  PetscCall(VecScatterCreateToAll(z, to_all_.address(), nullptr));
  PetscCall(CreateVector(PETSC_COMM_SELF, data.examples(), types.vec.c_str(), all_examples_.address()));
  PetscCall(CreateVector(PETSC_COMM_SELF, data.own_features, types.vec.c_str(), own_features_.address()));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DesignMatrix::CreateFeatureVector(Vec *w) const {
  return CreateVector(PETSC_COMM_WORLD, data_->own_features, vec_type_.c_str(), w);
}

PetscErrorCode DesignMatrix::CreateExampleVector(Vec *z) const {
  PetscInt own = PETSC_DECIDE, all = data_->examples();

  PetscFunctionBeginUser;
  PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &own, &all));
  PetscCall(CreateVector(PETSC_COMM_WORLD, own, vec_type_.c_str(), z));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DesignMatrix::Multiply(Vec w, Vec z) const {
  PetscFunctionBeginUser;
  if (!to_all_) PetscFunctionReturn(MatMult(block_, w, z));
  PetscCall(VecGetLocalVectorRead(w, own_features_));
  PetscCall(MatMult(block_, own_features_, all_examples_));
  PetscCall(VecRestoreLocalVectorRead(w, own_features_));
  PetscCall(VecZeroEntries(z));
  PetscCall(VecScatterBegin(to_all_, all_examples_, z, ADD_VALUES, SCATTER_REVERSE));
  PetscCall(VecScatterEnd(to_all_, all_examples_, z, ADD_VALUES, SCATTER_REVERSE));
  PetscFunctionReturn(kSuccess);
}

template <class Product>
PetscErrorCode DesignMatrix::FromExamples(Vec z, Vec w, const Product &product) const {
  PetscFunctionBeginUser;
  if (!to_all_) PetscFunctionReturn(product(z, w));
  PetscCall(VecScatterBegin(to_all_, z, all_examples_, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(to_all_, z, all_examples_, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecGetLocalVector(w, own_features_));
  PetscCall(product(all_examples_, own_features_));
  PetscCall(VecRestoreLocalVector(w, own_features_));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DesignMatrix::MultiplyTransposed(Vec z, Vec w) const {
  return FromExamples(z, w, [&](Vec all, Vec own) { return MatMultTranspose(block_, all, own); });
}

PetscErrorCode DesignMatrix::GetGramDiagonal(Vec z, Vec w) const {
  PetscFunctionBeginUser;
  PetscCall(VecZeroEntries(w));
  PetscCall(FromExamples(z, w, [&](Vec all, Vec own) { return AddSquares(block_, data_->share, all, own); }));
  PetscFunctionReturn(kSuccess);
}
