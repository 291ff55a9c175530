#include "nodal_matrix.hpp"

#include "collocation.hpp"
#include "loop.hpp"
#include "objects.hpp"
#include "owned.hpp"

#include <memory>

namespace {

constexpr int kMostOrder = Basis::kMostOrder;

// For a line of L moments on a cell of unit width. With q_k = k (k + 1), the polynomial k has the trace
// sqrt(2k + 1) (1 - q_k / q_L) on the high face, and (-1)^k times that on the low one.
template <int L>
struct LineRule {
  double trace[L]{};
  double interior[L][L]{}; // the rule's sum of u_j' u_k' over its inner points

  constexpr LineRule() {
    for (int j = 0; j < L; ++j) {
      trace[j] = SquareRoot(2 * j + 1) * (1 - j * (j + 1.0) / (L * (L + 1)));
      for (int k = j % 2; k <= j; k += 2)
        interior[j][k] = interior[k][j] = 2 * k * (k + 1) * SquareRoot(2 * k + 1) * trace[j];
    }
  }

  // By Heron's method, as std::sqrt is not constexpr.
  static constexpr double SquareRoot(double square) {
    double root = square;
    for (int step = 0; step < 10; ++step) root = (root + square / root) / 2;
    return root;
  }
};

// What a loop needs to know of the mesh and the basis.
struct NodeLayout {
  int dim, order, moments;
  PetscInt strides[3];                      // between neighbours' moments
  unsigned char counts[kMostOrder + 1];     // of the lines with each length, along any axis
  unsigned char lines[3][Basis::kMostSize]; // the moments of one line after another, the longest lines first

  // A node's coefficients are its removal, then for each axis its stiffness and, for the longest lines first, the
  // Conductances of its low and high face.
  HOST_DEVICE int coefficients() const { return 1 + dim * (1 + 4 * order); }
  // The ghosts on each side of a rank's rows.
  HOST_DEVICE PetscInt margin() const { return strides[dim - 1]; }
};

NodeLayout LayoutOf(const Mesh &mesh) {
  const Basis &basis = mesh.basis;
  NodeLayout layout{mesh.deck->dim, basis.order(), basis.size(), {}, {}, {}};
  for (int axis = 0; axis < layout.dim; ++axis) {
    layout.strides[axis] = mesh.Stride(axis) * basis.size();
    unsigned char *next = layout.lines[axis];
    for (int m = 0; m < basis.size(); ++m) {
      const std::vector<int> &line = basis.line(m, axis);
      if (m != line.front()) continue;
      next = std::copy(line.begin(), line.end(), next);
      if (axis == 0) ++layout.counts[line.size()];
    }
  }
  return layout;
}

// On the low and the high face.
struct Traces {
  PetscScalar low, high;
};

template <int L>
HOST_DEVICE inline Traces TracesOf(const PetscScalar *node, const unsigned char *line) {
  constexpr LineRule<L> rule;
  PetscScalar even = node[line[0]], odd = 0;
  for (int k = 1; k < L; ++k) (k % 2 ? odd : even) += rule.trace[k] * node[line[k]];
  return {even - odd, even + odd};
}

// One node's leakage along one axis. The pointers `faces` and `line` move on as lines are done.
struct Leakage {
  PetscScalar stiffness;
  const PetscScalar *faces;
  const unsigned char *line;

  template <int L>
  HOST_DEVICE void Add(int lines, const PetscScalar *__restrict__ x, PetscInt stride, PetscScalar *__restrict__ y) {
    constexpr LineRule<L> rule;
    for (; lines > 0; --lines, line += L) {
      const Traces own = TracesOf<L>(x, line);
      const PetscScalar out_low = faces[0] * own.low - faces[1] * TracesOf<L>(x - stride, line).high;
      const PetscScalar out_high = faces[2] * own.high - faces[3] * TracesOf<L>(x + stride, line).low;
      PetscScalar sums[L];
      for (int j = 0; j < L; ++j) sums[j] = rule.trace[j] * (j % 2 ? out_high - out_low : out_high + out_low);
      for (int j = 1; j < L; ++j)
        for (int k = 2 - j % 2; k < L; k += 2) sums[j] += rule.interior[j][k] * (stiffness * x[line[k]]);
      for (int j = 0; j < L; ++j) y[line[j]] += sums[j];
    }
    faces += 4;
  }

  template <int L>
  HOST_DEVICE void AddDiagonal(int lines, PetscScalar *y) {
    constexpr LineRule<L> rule;
    for (; lines > 0; --lines, line += L)
      for (int j = 0; j < L; ++j)
        y[line[j]] += stiffness * rule.interior[j][j] + (faces[0] + faces[2]) * rule.trace[j] * rule.trace[j];
    faces += 4;
  }
};

// Adds the leakage of the lines with L moments or fewer: to y = A x, or to the diagonal if x is null.
template <int L>
HOST_DEVICE inline void AddLines(const NodeLayout &layout, Leakage &leakage, const PetscScalar *x, PetscInt stride,
                                 PetscScalar *y) {
  if (L <= layout.order) {
    if (x) leakage.Add<L>(layout.counts[L], x, stride, y);
    else leakage.AddDiagonal<L>(layout.counts[L], y);
  }
  if constexpr (L > 1) AddLines<L - 1>(layout, leakage, x, stride, y);
}

HOST_DEVICE inline void ApplyToNode(const NodeLayout &layout, const PetscScalar *coefficients, const PetscScalar *x,
                                    PetscScalar *y) {
  const PetscScalar removal = *coefficients++;
  for (int m = 0; m < layout.moments; ++m) y[m] = x ? removal * x[m] : removal;
  if (*coefficients == 0) return; // it lies outside the core
  for (int axis = 0; axis < layout.dim; ++axis) {
    Leakage leakage{*coefficients, coefficients + 1, layout.lines[axis]};
    AddLines<kMostOrder>(layout, leakage, x, layout.strides[axis], y);
    coefficients = leakage.faces;
  }
}

struct NodalMatrix {
  NodeLayout layout;
  PetscInt nodes;
  OwnedVec coefficients, ghosted; // a face without a neighbour reads any finite value, and weighs it by 0
  Owned<VecScatter, VecScatterDestroy> to_ghosted;
};

PetscErrorCode MultiplyByNodes(Mat A, Vec x, Vec y) {
  NodalMatrix *matrix;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(A, &matrix));
  PetscCall(VecScatterBegin(matrix->to_ghosted, x, matrix->ghosted, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(matrix->to_ghosted, x, matrix->ghosted, INSERT_VALUES, SCATTER_FORWARD));
  const NodeLayout layout = matrix->layout;
  const auto multiply =
      LOOP_BODY(PetscInt node, const PetscScalar *coefficients, const PetscScalar *in, PetscScalar *out) {
    const PetscInt first = node * layout.moments;
    ApplyToNode(layout, coefficients + node * layout.coefficients(), in + layout.margin() + first, out + first);
  };
  PetscCall(ForEach(matrix->nodes, multiply, Read{matrix->coefficients}, Read{matrix->ghosted}, Write{y}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode GetDiagonalOfNodes(Mat A, Vec diagonal) {
  NodalMatrix *matrix;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(A, &matrix));
  const NodeLayout layout = matrix->layout;
  const auto get = LOOP_BODY(PetscInt node, const PetscScalar *coefficients, PetscScalar *out) {
    ApplyToNode(layout, coefficients + node * layout.coefficients(), nullptr, out + node * layout.moments);
  };
  PetscCall(ForEach(matrix->nodes, get, Read{matrix->coefficients}, Write{diagonal}));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode DestroyNodes(Mat A) {
  NodalMatrix *matrix;

  PetscFunctionBeginUser;
  PetscCall(MatShellGetContext(A, &matrix));
  delete matrix;
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode SetCoefficients(const Mesh &mesh, int group, Vec coefficients) {
  PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayWrite(coefficients, &values));
  mesh.ForEachCell([&, next = values](const Cell &cell) mutable {
    const Coefficients of = CoefficientsOf(mesh, group, cell.at);
    *next++ = of.removal;
    for (int axis = 0; axis < mesh.deck->dim; ++axis) {
      *next++ = of.stiffness[axis];
      for (int length = mesh.basis.order(); length > 0; --length)
        for (const Face &face : of.faces[axis]) {
          const auto [own, other] = face.ForLine(length);
          *next++ = own;
          *next++ = other;
        }
    }
  });
  PetscCall(VecRestoreArrayWrite(coefficients, &values));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode CreateGhosts(const Mesh &mesh, VecType type, NodalMatrix *matrix) {
  const PetscInt margin = matrix->layout.margin(), start = mesh.first * mesh.basis.size() - margin;
  const PetscInt from = std::max<PetscInt>(0, start);
  const PetscInt to = std::min(start + mesh.rows() + 2 * margin, mesh.Stride(3) * mesh.basis.size());
  Owned<IS, ISDestroy> global, local;
  OwnedVec x;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(PETSC_COMM_WORLD, mesh.rows(), type, x.address()));
  PetscCall(CreateVector(PETSC_COMM_SELF, mesh.rows() + 2 * margin, type, matrix->ghosted.address()));
  PetscCall(VecZeroEntries(matrix->ghosted));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, to - from, from, 1, global.address()));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, to - from, from - start, 1, local.address()));
  PetscCall(VecScatterCreate(x, global, matrix->ghosted, local, matrix->to_ghosted.address()));
  PetscFunctionReturn(kSuccess);
}

} // namespace

PetscErrorCode CreateNodalMatrix(const Mesh &mesh, int group, VecType type, Mat *A) {
  auto matrix = std::make_unique<NodalMatrix>();

  PetscFunctionBeginUser;
  matrix->layout = LayoutOf(mesh);
  matrix->nodes = mesh.cells;
  PetscCall(
      CreateVector(PETSC_COMM_SELF, mesh.cells * matrix->layout.coefficients(), type, matrix->coefficients.address()));
  PetscCall(SetCoefficients(mesh, group, matrix->coefficients));
  PetscCall(CreateGhosts(mesh, type, matrix.get()));
  PetscCall(CreateShell(mesh.rows(), type, matrix.release(), A));
  PetscCall(SetOperation(*A, MATOP_DESTROY, DestroyNodes));
  PetscCall(SetOperation(*A, MATOP_MULT, MultiplyByNodes));
  PetscCall(SetOperation(*A, MATOP_GET_DIAGONAL, GetDiagonalOfNodes));
  PetscFunctionReturn(kSuccess);
}
