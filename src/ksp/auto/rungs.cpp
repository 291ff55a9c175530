#include "ksp/auto/rungs.hpp"

#include "pc/amg/slantamg.hpp"
#include "pc/lu/direct.hpp"
#include "pc/parilut/factorization.hpp"
#include "pc/saddle/block_triangular.hpp"

namespace slant::automatic {
namespace {

constexpr char kNotFinite[] = "an entry is not finite";

amg::Context multigrid_context(const Executor &exec, Ranks &ranks, int block) {
  amg::Settings settings;
  settings.block = block <= amg::kLargestBlock ? block : 1;
  return {exec, ranks, settings, LogOfPhases(exec, nullptr)};
}

std::string levels_of(const amg::Hierarchy &hierarchy) {
  const int modes = hierarchy.modes();
  return "levels: " + std::to_string(hierarchy.levels().size()) +
         (modes > 0 ? ", modes: " + std::to_string(modes) : "");
}

class Jacobi : public OwnPreconditioner {
public:
  explicit Jacobi(const Executor &exec) : exec_(exec) {}

  const char *update(const Analysis &matrix) override {
    const Buffer<Scalar> &diagonal = matrix.measures().diagonal;
    inverse_ = {exec_, diagonal.data(), diagonal.size()};
    const std::optional<Scalar> constant = invert_diagonal(exec_, inverse_.size(), inverse_.data(), false, 1);
    weights_ = constant ? Weights{nullptr, *constant} : Weights{inverse_.data()};
    return nullptr;
  }
  void apply(const Scalar *r, Scalar *z) override {
    multiply_by_identity(exec_, inverse_.size(), {r, nullptr, z, 1, weights_});
  }
  std::optional<Weights> as_weights() const override { return weights_; }

private:
  Executor exec_;
  Buffer<Scalar> inverse_;
  Weights weights_;
};

// Of each rank's corner.
class Sweeps : public OwnPreconditioner {
public:
  explicit Sweeps(std::unique_ptr<SweepPlan> plan) : plan_(std::move(plan)) {}

  const char *update(const Analysis &matrix) override {
    return plan_->update(matrix.share().corner) ? "a pivot is zero" : nullptr;
  }
  void apply(const Scalar *r, Scalar *z) override { plan_->apply(Operation::Plain, r, z); }
  double flops() const override { return plan_->flops(); }

private:
  std::unique_ptr<SweepPlan> plan_;
};

class Multigrid : public OwnPreconditioner {
public:
  Multigrid(const amg::Context &context, const amg::Modes &modes)
      : hierarchy_(context, {modes.count, {context.exec, modes.value.data(), modes.value.size()}}) {}

  const char *update(const Analysis &matrix) override {
    return hierarchy_.update(matrix.share()) ? kNotFinite : nullptr;
  }
  void apply(const Scalar *r, Scalar *z) override { hierarchy_.apply(Operation::Plain, r, z); }
  double flops() const override { return hierarchy_.flops(); }
  std::string describe() const override { return levels_of(hierarchy_); }

private:
  amg::Hierarchy hierarchy_;
};

class SaddlePoint : public OwnPreconditioner {
public:
  SaddlePoint(const amg::Context &context, saddle::Schur schur, const amg::Modes &modes)
      : blocks_(context, schur, modes) {}

  const char *update(const Analysis &matrix) override {
    return blocks_.update(matrix.share(), matrix.measures(), matrix.traits().is_negative) ? nullptr : kNotFinite;
  }
  void apply(const Scalar *r, Scalar *z) override { blocks_.apply(r, z); }
  double flops() const override { return blocks_.primal().flops(); }
  std::string describe() const override {
    const amg::Level &finest = blocks_.primal().levels().front();
    return "primal rows: " + std::to_string(finest.size.rows) + ", block: " + std::to_string(finest.block) + ", " +
           levels_of(blocks_.primal());
  }

private:
  saddle::BlockTriangular blocks_;
};

class Lu : public OwnPreconditioner {
public:
  Lu(const Executor &exec, Ranks &ranks, Index rows, std::optional<Count> most_multiplications)
      : direct_(exec, ranks, rows, most_multiplications) {}

  const char *update(const Analysis &matrix) override {
    return direct_.update(matrix.share()) ? nullptr : "the factors would be too large";
  }
  void apply(const Scalar *r, Scalar *z) override { direct_.apply(r, z); }
  double flops() const override { return 2 * double(direct_.entries()); }
  std::string describe() const override { return "on one host core, entries: " + std::to_string(direct_.entries()); }

private:
  lu::Direct direct_;
};

} // namespace

std::unique_ptr<OwnPreconditioner> make_preconditioner(const Choice &choice, const Executor &exec, Ranks &ranks,
                                                       const Analysis &matrix, const amg::Modes &modes) {
  const Csr &corner = matrix.share().corner;
  const int block = matrix.traits().block, pivot_block = block <= kLargestTunedBlock ? block : 1;
  GaussSeidelSettings sweeps;
  FactorizationSettings factors;
  sweeps.block = pivot_block;
  sweeps.fallback_block = factors.fallback_block = pivot_block > 1 ? pivot_block : GaussSeidelSettings::kDetectBlock;
  factors.is_cut = ranks.are_several();

  switch (choice.kind) {
  case Kind::Lusgs: return std::make_unique<Sweeps>(std::make_unique<GaussSeidel>(exec, corner, sweeps));
  case Kind::Parilut:
    return std::make_unique<Sweeps>(std::make_unique<Factorization>(exec, corner, factors, [](Phase, bool) {}));
  case Kind::Multigrid:
    return std::make_unique<Multigrid>(multigrid_context(exec, ranks, matrix.traits().fields), modes);
  case Kind::Stokes:
  case Kind::Darcy:
    return std::make_unique<SaddlePoint>(
        multigrid_context(exec, ranks, 1),
        choice.kind == Kind::Stokes ? saddle::Schur::Diagonal : saddle::Schur::Multigrid, modes);
  case Kind::Lu: return std::make_unique<Lu>(exec, ranks, corner.rows, choice.most_multiplications);
  default: return std::make_unique<Jacobi>(exec);
  }
}

} // namespace slant::automatic
