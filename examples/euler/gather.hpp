// Lists of plain items, between the first rank and all. These functions are collective.
#pragma once

#include "driver.hpp"

#include <numeric>
#include <type_traits>
#include <vector>

template <class Item>
class Gathering {
  static_assert(std::is_trivially_copyable_v<Item>);

public:
  // The first rank gets all ranks' items, in the order of the ranks.
  PetscErrorCode Gather(const std::vector<Item> &own, std::vector<Item> *all) {
    PetscMPIInt ranks;

    PetscFunctionBeginUser;
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
    size_ = int(own.size());
    sizes_.assign(ranks, 0);
    starts_.assign(ranks + 1, 0);
    PetscCallMPI(MPI_Gather(&size_, 1, MPI_INT, sizes_.data(), 1, MPI_INT, 0, PETSC_COMM_WORLD));
    std::partial_sum(sizes_.begin(), sizes_.end(), starts_.begin() + 1);
    all->resize(starts_.back());
    PetscCall(WithType([&](MPI_Datatype type) {
      return MPI_Gatherv(own.data(), size_, type, all->data(), sizes_.data(), starts_.data(), type, 0,
                         PETSC_COMM_WORLD);
    }));
    PetscFunctionReturn(kSuccess);
  }

  // Returns the items of the last Gather(), which may have changed.
  PetscErrorCode Scatter(const std::vector<Item> &all, std::vector<Item> *own) const {
    own->resize(size_);
    return WithType([&](MPI_Datatype type) {
      return MPI_Scatterv(all.data(), sizes_.data(), starts_.data(), type, own->data(), size_, type, 0,
                          PETSC_COMM_WORLD);
    });
  }

private:
  template <class Send>
  static PetscErrorCode WithType(const Send &send) {
    MPI_Datatype type;

    PetscFunctionBeginUser;
    PetscCallMPI(MPI_Type_contiguous(int(sizeof(Item)), MPI_BYTE, &type));
    PetscCallMPI(MPI_Type_commit(&type));
    PetscCallMPI(send(type));
    PetscCallMPI(MPI_Type_free(&type));
    PetscFunctionReturn(kSuccess);
  }

  int size_ = 0;
  std::vector<int> sizes_, starts_;
};
