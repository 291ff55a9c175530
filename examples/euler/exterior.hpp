// The state just outside an opening of the boundary. Roe's flux takes from it the waves that run inwards.
#pragma once

#include "conditions.hpp"
#include "dual.hpp"
#include "flux.hpp"

class Exterior {
public:
  // By Kutta and Joukowski's theorem, the lift gives the circulation. It must be 0 in supersonic flow.
  Exterior(const FreeStream &free_stream, const VortexSite &site, PetscReal lift)
      : gas_(free_stream.gas), mach_(free_stream.mach), downstream_(free_stream.Downstream()), site_(site),
        circulation_(lift / mach_) {}

  HOST_DEVICE Primitive State(const BoundaryFace &face, const Condition &condition, const Primitive &inside) const {
    const Point outwards = face.normal * (1 / Length(face.normal));
    if (condition.kind == Kind::Inlet) return AtInlet(condition, outwards, inside);
    if (condition.kind == Kind::Outlet) return AtOutlet(condition.pressure / gas_.gamma, outwards, inside);
    return AtFarField(face.position - site_.centre);
  }

private:
  // Gas that has expanded from rest to this velocity with no loss.
  HOST_DEVICE Primitive Expanded(PetscReal total_pressure, PetscReal total_temperature, Point velocity) const {
    const PetscReal temperature = total_temperature - (gas_.gamma - 1) / 2 * Dot(velocity, velocity);
    const PetscReal pressure =
        total_pressure * std::pow(temperature / total_temperature, gas_.gamma / (gas_.gamma - 1));
    return {pressure / temperature, velocity.x, velocity.y, pressure / gas_.gamma};
  }

  // A vortex's field decays only as 1/r, and a boundary that lacks it turns the flow at the body. This is Prandtl and
  // Glauert's vortex (Thomas and Salas, AIAA Journal 24, 1986), with a core as large as the bodies.
  HOST_DEVICE Primitive AtFarField(Point offset) const {
    Point velocity = downstream_ * mach_;
    if (circulation_ != 0) {
      const PetscReal beta = std::sqrt(1 - Square(mach_));
      const PetscReal distance_squared = Square(Dot(downstream_, offset)) + Square(beta * Cross(downstream_, offset));
      const PetscReal strength = circulation_ * beta / (2 * PETSC_PI);
      velocity += TurnRight(offset) * (strength / std::max(distance_squared, Square(site_.radius)));
    }
    const PetscReal temperature = 1 + (gas_.gamma - 1) / 2 * (Square(mach_) - Dot(velocity, velocity));
    const PetscReal density = std::pow(temperature, 1 / (gas_.gamma - 1));
    return {density, velocity.x, velocity.y, density * temperature / gas_.gamma};
  }

  // The speed comes from within, and is at most sonic, unless the free stream's Mach number leaves no wave to carry it.
  HOST_DEVICE Primitive AtInlet(const Condition &inlet, Point outwards, const Primitive &inside) const {
    const auto speed_at = [&](PetscReal mach) {
      return mach * std::sqrt(inlet.temperature / (1 + (gas_.gamma - 1) / 2 * mach * mach));
    };
    const bool is_supersonic = -mach_ * Dot(inlet.direction, outwards) > 1;
    const PetscReal speed =
        is_supersonic ? speed_at(mach_) : std::min(std::fmax(Dot(Velocity(inside), inlet.direction), 0.0), speed_at(1));
    return Expanded(inlet.pressure, inlet.temperature, inlet.direction * speed);
  }

  // Gas that enters by an outlet comes from rest, at its pressure and the free stream's temperature. With a static
  // pressure, or any heat taken from within, the gas would bring more energy the faster it came, without bound.
  HOST_DEVICE Primitive FlowingBack(PetscReal pressure, Point outwards, const Primitive &inside) const {
    const PetscReal speed = std::min(-Dot(Velocity(inside), outwards), std::sqrt(2 / (gas_.gamma + 1)));
    return Expanded(gas_.gamma * pressure, 1, outwards * -speed);
  }

  // The entropy and Riemann's outgoing invariant come from within. The gas expands no further than to the speed of
  // sound, and a supersonic one feels only a pressure above that behind a normal shock.
  HOST_DEVICE Primitive AtOutlet(PetscReal pressure, Point outwards, const Primitive &inside) const {
    const PetscReal gamma = gas_.gamma, sound = std::sqrt(gas_.SoundSpeedSquared(inside));
    const PetscReal mach = Dot(Velocity(inside), outwards) / sound, rise = pressure / inside[kPressure];
    if (mach < 0) return FlowingBack(pressure, outwards, inside);
    if (mach >= 1 && rise < 1 + 2 * gamma / (gamma + 1) * (mach * mach - 1)) return inside;
    const PetscReal sonic = ((gamma - 1) * std::fmin(mach, 1.0) + 2) / (gamma + 1);
    const PetscReal ratio = std::max(std::pow(rise, (gamma - 1) / (2 * gamma)), sonic); // of the speeds of sound
    const PetscReal compression = std::pow(ratio, 2 / (gamma - 1));
    const Point velocity = Velocity(inside) + outwards * (2 / (gamma - 1) * sound * (1 - ratio));
    return {inside[kDensity] * compression, velocity.x, velocity.y, inside[kPressure] * compression * ratio * ratio};
  }

  Gas gas_;
  PetscReal mach_;
  Point downstream_;
  VortexSite site_;
  PetscReal circulation_; // clockwise
};
