// Leakage and removal by nodal collocation, whose first order is cell-centred finite differences. The method is due to
// Hebert, Ann. Nucl. Energy 14, 1987.
//
// Along an axis, a line of L moments is a polynomial u of degree L - 1. Its current is -D u' at the inner points of the
// Gauss-Lobatto rule with L + 1 points. A face has the weight w = h / (L (L + 1)) in that rule, and there the flux is
//
//   t - (w / D) J,   with the trace t = u - w du/dn and the outward current J.
//
// J follows as that flux, times the discontinuity factor f, is continuous or obeys the boundary's condition:
//
//   J = (f t - f' t') / (f w / D + f' w' / D'),   or   J = f t / (f w / D + 1 / gamma).
//
// Equations are integrated over their cells. Without discontinuity factors a group's are symmetric, and definite if
// neutrons are lost.
#pragma once

#include "mesh.hpp"

// The current out through a whole face is own * t - other * t'.
struct Conductances {
  double own, other;
};

struct Face {
  Conductances areas{};           // times f and f'
  double cells = 1, boundary = 0; // the denominator's parts: f h / D + f' h' / D', and 1 / gamma

  Conductances ForLine(int length) const {
    const double conductance = 1 / (cells / (length * (length + 1)) + boundary);
    return {areas.own * conductance, areas.other * conductance};
  }
};

// What one group's equations in one cell are made of. Outside the core they say that the flux is zero.
struct Coefficients {
  double removal = 1;
  std::array<double, 3> stiffness{}; // D area / h
  PerSide<Face> faces;
};

Coefficients CoefficientsOf(const Mesh &mesh, int group, const Triple &at);
