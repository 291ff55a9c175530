// A prolongator or a restrictor of aggregation: in the form that the cycle multiplies by and, if the settings ask for
// reuse, as the factor of a Galerkin product. Without blocks, the two share their corner.
#pragma once

#include "pc/amg/packed.hpp"

namespace slant::amg {

class Transfer {
public:
  // Collective. The cycle leaves out the ghost rows unless `ghosts` names them.
  Transfer(const Context &context, Distributed matrix, Exchange::Ghosts ghosts);

  // Collective.
  void apply(Operation operation, const Product &product) { packed_.apply(operation, product); }
  // The matrix as it was given. If it has to be put together, that is in `room`.
  const Distributed &whole(Distributed &room) const;

  Count entries() const { return packed_.entries(); }
  Count bytes() const { return packed_.bytes() + matrix_.local.bytes() + outside_.bytes(); }

private:
  Executor exec_;
  Distributed matrix_; // only its numberings, if `packed_` keeps its corner
  Packed packed_;
  Entries outside_; // in that case
};

} // namespace slant::amg
