// X, with a row for each example and a column for each feature. A rank's columns are a sequential matrix, since Slant
// packs only the diagonal block of a parallel one. So a product sends one value for each example, and none of a
// feature. All functions are collective.
#pragma once

#include "data_set.hpp"
#include "owned.hpp"

class DesignMatrix {
public:
  // The matrix lies on the arrays of `data`, which must outlast it.
  PetscErrorCode Create(DataSet &data, const StorageTypes &types);

  // A vector of features is cut as the data are, and one of examples evenly.
  PetscErrorCode CreateFeatureVector(Vec *w) const;
  PetscErrorCode CreateExampleVector(Vec *z) const;

  // z = X w
  PetscErrorCode Multiply(Vec w, Vec z) const;
  // w = X^T z
  PetscErrorCode MultiplyTransposed(Vec z, Vec w) const;
  // w = diag(X^T diag(z) X). On a GPU the order of its sums varies.
  PetscErrorCode GetGramDiagonal(Vec z, Vec w) const;

  Mat block() const { return block_; }

private:
  // Calls product(all of z, this rank's part of w).
  template <class Product>
  PetscErrorCode FromExamples(Vec z, Vec w, const Product &product) const;

  const DataSet *data_ = nullptr;
  std::string vec_type_;
  OwnedMat block_;
  // With several ranks:
  Owned<VecScatter, VecScatterDestroy> to_all_;
  OwnedVec all_examples_, own_features_;
};
