// What a user may fix about the automatic solver.
#pragma once

#include "core/types.hpp"

#include <optional>
#include <tuple>

namespace slant::automatic {

// Their orders are those of KSPSlantLocation, KSPSlantMethod and KSPSlantPreconditioner.
enum class Processor { Auto, Host, Gpu };
enum class Method { Auto, Cg, Bicgstab, Gmres };
enum class Kind { Auto, Jacobi, Lusgs, Multigrid, Stokes, Darcy, Parilut, Lu, Given };

struct Settings {
  Processor processor = Processor::Auto;
  Method method = Method::Auto;
  Kind kind = Kind::Auto;
  std::optional<Count> gpu, gpu_megabytes, most_gathered;
  Count restart = 100; // of GMRES, whose basis grows only as far as it is used

  bool operator==(const Settings &other) const {
    const auto all = [](const Settings &s) {
      return std::tie(s.processor, s.method, s.kind, s.gpu, s.gpu_megabytes, s.most_gathered, s.restart);
    };
    return all(*this) == all(other);
  }
};

} // namespace slant::automatic
