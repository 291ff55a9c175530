// Points and vectors of the plane, for the host and the GPU.
#pragma once

#include "host_device.hpp"

#include <petscsys.h>

#include <cmath>

struct Point {
  PetscReal x = 0, y = 0;

  constexpr Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  constexpr Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  constexpr Point operator*(PetscReal factor) const { return {x * factor, y * factor}; }
  constexpr Point &operator+=(Point other) { return *this = *this + other; }
  constexpr bool IsZero() const { return x == 0 && y == 0; }
};

constexpr PetscReal Dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
constexpr PetscReal Cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
constexpr Point TurnRight(Point a) { return {a.y, -a.x}; }
HOST_DEVICE inline PetscReal Length(Point a) { return std::sqrt(Dot(a, a)); }
