#include "ksp/accuracy.hpp"

namespace slant {
namespace {

PetscErrorCode NormOf(System &system, const Scalar *v, PetscReal *norm) {
  Sums &sums = system.sums(0);

  PetscFunctionBegin;
  PetscCall(system.Run(2, [&] { take_dots(system.executor(), system.rows(), v, {sums.expect(Dots::kYY + 1)}); }));
  PetscCall(system.AddUp(sums));
  SlantCall(*norm = std::sqrt(real_part(sums.wait()[Dots::kYY])));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Combine(System &system, const Product &product) {
  return system.Run(2, [&] { multiply_by_identity(system.executor(), system.rows(), product); });
}

PetscErrorCode FillWithNoise(System &system, System::Vector &v) {
  return system.Run(0, [&] { fill_with_noise(system.executor(), system.rows(), system.first_row(), v.data()); });
}

} // namespace

PetscErrorCode EstimateBackwardError(System &system, PetscReal enough, PetscReal *error) {
  System::Vector &first = system.vector(0), &second = system.vector(1);
  PetscReal residual, rhs, solution, noise, image;

  PetscFunctionBegin;
  PetscCall(system.Residual(first, second));
  PetscCall(NormOf(system, first.data(), &residual));
  PetscCall(NormOf(system, system.rhs(), &rhs));
  *error = residual > 0 ? residual / rhs : residual;
  if (*error <= enough) PetscFunctionReturn(PETSC_SUCCESS);

  PetscCall(FillWithNoise(system, first));
  PetscCall(system.Multiply(first, second, {}));
  PetscCall(NormOf(system, first.data(), &noise));
  PetscCall(NormOf(system, second.data(), &image));
  PetscCall(NormOf(system, system.solution(), &solution));
  *error = residual / (rhs + image / noise * solution);
  PetscFunctionReturn(PETSC_SUCCESS);
}

// A x - A y - A (x - y), where y takes a random share of each entry of x.
PetscErrorCode EstimateResidualNoise(System &system, PetscReal *noise) {
  System::Vector &part = system.vector(0), &image = system.vector(1), &defect = system.vector(2);

  PetscFunctionBegin;
  PetscCall(Combine(system, {system.solution(), nullptr, part.data()}));
  PetscCall(system.Multiply(part, defect, {}));
  PetscCall(FillWithNoise(system, image));
  PetscCall(Combine(system, {system.solution(), nullptr, part.data(), 1, {image.data()}}));
  for (int parts = 0; parts < 2; ++parts) {
    PetscCall(system.Multiply(part, image, {}));
    PetscCall(Combine(system, {image.data(), defect.data(), defect.data(), -1}));
    PetscCall(Combine(system, {part.data(), system.solution(), part.data(), -1}));
  }
  if (system.is_left()) PetscCall(system.Precondition(defect, image, {}));
  PetscCall(NormOf(system, (system.is_left() ? image : defect).data(), noise));
  PetscFunctionReturn(PETSC_SUCCESS);
}

} // namespace slant
