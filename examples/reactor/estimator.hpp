// Estimates the nodal method's errors from how its results change with the order.
#pragma once

#include "tally.hpp"

#include <cmath>

// All are relative, k's to at most 1. A power or flux under a hundredth of its scale is held to the absolute error of
// that hundredth.
struct Errors {
  double k = 0;
  double power = 0; // the largest of an assembly's, a layer's and the axial peak's
  double peak = 0;  // the local one's
  double flux = 0;  // with a source, the largest of a region's in any group

  // The largest ratio of an error to its own tolerance, given that of the powers.
  double Excess(double tolerance) const { return std::max({100 * k, power, peak / 4, flux}) / tolerance; }
};

class Estimator {
public:
  // Collective. Takes the next order's solution on the same nodes.
  PetscErrorCode Add(const Solution &solution);

  // Of the last solution. They are infinite until there is one to compare it with.
  const Errors &errors() const { return errors_; }
  // The least power, over the mean, to which a relative error applies.
  double LowestPower() const;

private:
  bool is_empty_ = true;
  double k_ = 0;
  Tally tally_;
  Errors change_, errors_{INFINITY, INFINITY, INFINITY, INFINITY};
};
