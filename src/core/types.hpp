// Number types of the plans and kernels. They match PETSc's in memory, without needing its headers.
#pragma once

#include <petscconf.h>

#include <cmath>
#include <cstdint>

#if defined(PETSC_USE_REAL___FLOAT128) || defined(PETSC_USE_REAL___FP16)
#error "Slant needs a PETSc in single or double precision"
#endif

#ifdef __CUDACC__
#define SLANT_HD __host__ __device__
#else
#define SLANT_HD
#endif

namespace slant {

using Index = std::int32_t; // a row or column on one rank
using Count = std::int64_t; // a size, or a position in a packed array

#ifdef PETSC_USE_64BIT_INDICES
using CsrIndex = std::int64_t;
#else
using CsrIndex = std::int32_t;
#endif

#ifdef PETSC_USE_REAL_SINGLE
using Real = float;
#else
using Real = double;
#endif

// Unlike std::complex, this works in device code, and its product has no branch to stop vectorisation.
template <class T>
struct Complex {
  T re, im;

  Complex() = default;
  SLANT_HD constexpr Complex(T real, T imaginary = 0) : re(real), im(imaginary) {}
  template <class U>
  SLANT_HD constexpr explicit Complex(Complex<U> z) : re(T(z.re)), im(T(z.im)) {}

  SLANT_HD friend Complex operator-(Complex a) { return {-a.re, -a.im}; }
  SLANT_HD friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  SLANT_HD friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  SLANT_HD friend Complex operator*(Complex a, T b) { return {a.re * b, a.im * b}; }
  SLANT_HD friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  SLANT_HD friend bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  SLANT_HD friend bool operator!=(Complex a, Complex b) { return !(a == b); }
  SLANT_HD Complex &operator+=(Complex b) { return *this = *this + b; }
  SLANT_HD Complex &operator-=(Complex b) { return *this = *this - b; }
};

#ifdef PETSC_USE_COMPLEX
using Scalar = Complex<Real>;
using SingleScalar = Complex<float>;
SLANT_HD inline Scalar scalar_of(Real re, Real im) { return {re, im}; }
SLANT_HD inline Scalar conjugate(Scalar z) { return {z.re, -z.im}; }
SLANT_HD inline Real real_part(Scalar z) { return z.re; }
SLANT_HD inline Real imaginary_part(Scalar z) { return z.im; }
SLANT_HD inline Real magnitude(Scalar z) { return std::hypot(z.re, z.im); }
SLANT_HD inline Scalar reciprocal(Scalar z) {
  const Real inverse = 1 / magnitude(z); // its square could overflow
  return conjugate(z) * inverse * inverse;
}
SLANT_HD inline Scalar quotient(Scalar a, Scalar b) {
  const Real size = magnitude(b); // its reciprocal could overflow
  return Scalar(a.re / size, a.im / size) * Scalar(b.re / size, -b.im / size);
}
#else
using Scalar = Real;
using SingleScalar = float;
SLANT_HD inline Scalar scalar_of(Real re, Real) { return re; }
SLANT_HD inline Scalar conjugate(Scalar x) { return x; }
SLANT_HD inline Real real_part(Scalar x) { return x; }
SLANT_HD inline Real imaginary_part(Scalar) { return 0; }
SLANT_HD inline Real magnitude(Scalar x) { return std::abs(x); }
SLANT_HD inline Scalar reciprocal(Scalar x) { return 1 / x; }
SLANT_HD inline Scalar quotient(Scalar a, Scalar b) { return a / b; }
#endif

SLANT_HD inline Real squared_magnitude(Scalar value) { return real_part(value * conjugate(value)); }
SLANT_HD inline bool is_zero(Scalar value) { return value == Scalar(0); }
// Of magnitude one, also for zero.
SLANT_HD inline Scalar sign_of(Scalar value) { return is_zero(value) ? Scalar(1) : value * (1 / magnitude(value)); }
SLANT_HD inline bool is_finite(Scalar value) {
  return std::isfinite(real_part(value)) && std::isfinite(imaginary_part(value));
}

// Loads data that the running kernel does not write. The GPU's compiler may issue it ahead of earlier stores, and keeps
// it out of later branches.
template <class T>
SLANT_HD T load_early(const T *address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}
template <class T>
SLANT_HD Complex<T> load_early(const Complex<T> *address) {
  return {load_early(&address->re), load_early(&address->im)};
}

// How values are stored: as Scalar, or as SingleScalar. Arithmetic is always in Scalar.
enum class Precision { Full, Single };

// Mixes the bits of a number. No two numbers give the same result.
SLANT_HD constexpr std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x9E3779B1U;
  bits = (bits ^ bits >> 15) * 0x85EBCA77U;
  return bits ^ bits >> 16;
}

// For a >= 0 and b > 0.
SLANT_HD constexpr Count ceil_div(Count a, Count b) { return (a + b - 1) / b; }

// For b > 0 and either sign of a.
SLANT_HD constexpr Count floor_div(Count a, Count b) { return (a >= 0 ? a : a - b + 1) / b; }

} // namespace slant
