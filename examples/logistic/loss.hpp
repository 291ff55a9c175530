// The logistic function, in forms that neither overflow nor cancel.
#pragma once

#include "host_device.hpp"

#include <cmath>

// log(1 + exp(-t))
inline HOST_DEVICE double LogisticLoss(double t) { return std::fmax(-t, 0.0) + std::log1p(std::exp(-std::fabs(t))); }

// 1 / (1 + exp(-t))
inline HOST_DEVICE double Sigmoid(double t) {
  const double odds = std::exp(-std::fabs(t));
  return (t < 0 ? odds : 1) / (1 + odds);
}
