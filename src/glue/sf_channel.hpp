// A channel as a star forest, with a root for each outgoing item and a leaf for each incoming one.
#pragma once

#include "distributed/ranks.hpp"
#include "glue/petsc.hpp"

namespace slant {

// Collective. It throws.
std::unique_ptr<Channel> make_sf_channel(const Executor &exec, Ranks &ranks, MPI_Comm comm,
                                         const std::vector<Parcel> &outgoing);

} // namespace slant
