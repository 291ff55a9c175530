// The PETSc side of a preconditioner that ends in the sweep engine.
#pragma once

#include "glue/log.hpp"
#include "pc/adapter.hpp"
#include "pc/sweep/plan.hpp"

namespace slant {

class SweptPc : public PcAdapter {
public:
  PetscLogEvent apply_event() const override { return events.sweep; }

private:
  PetscErrorCode ViewPlan(PetscViewer viewer) const override;
  std::string Fault(PetscInt row) const override;
  std::string Remedy() const override;
  PetscErrorCode AddTranspose(Preconditioner &plan, bool *is_added) override;
};

} // namespace slant
