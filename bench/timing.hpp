// Timing of calls that may only queue their work.
#pragma once

#include "output.hpp"
#include "owned.hpp"

#include <petsc/private/petscimpl.h>
#include <petscvec.h>

#include <algorithm>
#include <ctime>
#include <vector>

namespace slant::bench {

inline PetscBool counts_cpu_time = PETSC_FALSE;

inline double Now() { return counts_cpu_time ? double(std::clock()) / CLOCKS_PER_SEC : MPI_Wtime(); }

// Seconds for `calls` calls. Taking the norm of y waits for the device.
template <class Call>
PetscErrorCode Time(int calls, Vec y, const Call &call, double *seconds) {
  PetscReal norm;

  PetscFunctionBeginUser;
  PetscCall(VecScale(y, 2));
  PetscCall(VecNorm(y, NORM_1, &norm));
  const double start = Now();
  for (int k = 0; k < calls; ++k) PetscCall(call());
  PetscCall(PetscObjectStateIncrease(reinterpret_cast<PetscObject>(y))); // or PETSc reuses the norm
  PetscCall(VecNorm(y, NORM_2, &norm));
  *seconds = Now() - start;
  PetscCall(ShareFromFirstRank(seconds));
  PetscFunctionReturn(kSuccess);
}

// Times one call: the median of nine batches of about 30 ms, after two that warm up and size them.
class Median {
public:
  static constexpr int kBatches = 11, kWarmUp = 2;

  template <class Call>
  PetscErrorCode AddBatch(Vec y, const Call &call) {
    double seconds;

    PetscFunctionBeginUser;
    PetscCall(Time(calls_, y, call, &seconds));
    batches_.push_back(seconds / calls_);
    if (batches_.size() <= kWarmUp) calls_ = int(std::clamp(0.03 / batches_.back(), 1.0, 2000.0));
    PetscFunctionReturn(kSuccess);
  }

  double seconds() {
    std::sort(batches_.begin() + kWarmUp, batches_.end());
    return batches_[(kWarmUp + kBatches) / 2];
  }

private:
  int calls_ = 2;
  std::vector<double> batches_;
};

template <class Call>
PetscErrorCode TimeMedian(Vec y, const Call &call, double *seconds) {
  Median median;

  PetscFunctionBeginUser;
  for (int k = 0; k < Median::kBatches; ++k) PetscCall(median.AddBatch(y, call));
  *seconds = median.seconds();
  PetscFunctionReturn(kSuccess);
}

// Bytes read and written in a second by a copy between two vectors much larger than any cache.
inline PetscErrorCode MeasureCopy(VecType type, double *bandwidth) {
  constexpr PetscInt kLength = 1 << 26;
  OwnedVec from, to, small; // whose norm waits for the device, and takes no time itself
  double seconds;

  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, from.address()));
  PetscCall(VecSetSizes(from, PETSC_DECIDE, kLength));
  PetscCall(VecSetType(from, type));
  PetscCall(VecDuplicate(from, to.address()));
  PetscCall(VecSet(from, 1.0 / 3));
  PetscCall(VecCreate(PETSC_COMM_WORLD, small.address()));
  PetscCall(VecSetSizes(small, 1, PETSC_DETERMINE));
  PetscCall(VecSetType(small, type));
  PetscCall(TimeMedian(
      small, [&] { return VecCopy(from, to); }, &seconds));
  *bandwidth = 2.0 * kLength * sizeof(PetscScalar) / seconds;
  PetscFunctionReturn(kSuccess);
}

} // namespace slant::bench
