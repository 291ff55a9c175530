// What a run solves, and on which grid:
//
//   i psi_t + a lap(psi) + g phi psi = 0,    phi_tt - c^2 lap(phi) + mu^2 phi = lambda |psi|^2.
#pragma once

#include "driver.hpp"
#include "triple.hpp"

#include <map>
#include <string>

enum class Case { Plane, Soliton, Collision, File };

struct Coefficients {
  PetscReal a = 0.5, g = 1, c = 1, mu = 1, lambda = 1;
};

// Plain data, so that loops on the GPU can capture it.
struct Settings {
  Case kind = Case::Collision;
  bool periodic = true; // or else zero on the walls
  bool diagonal = true; // whether the soliton runs along (1, 1, 0), or else along x
  Coefficients equation;
  PetscInt dim = 2;
  Triple n{1, 1, 1};                         // points along each axis, without those on walls
  std::array<PetscReal, 3> lower{}, upper{}; // the box
  std::array<PetscReal, 3> first{}, h{};     // the first point and the spacing; zero along an unused axis
  PetscInt order = 0;                        // of the Laplacian; 0 until it is chosen
  PetscReal dt = 0;                          // likewise
  PetscReal end = 1;
  PetscInt steps = 0;
  PetscInt history = 6; // earlier solutions that a guess is extrapolated from

  double points() const { return double(n[0]) * double(n[1]) * double(n[2]); }
  bool has_exact_solution() const { return kind == Case::Plane || kind == Case::Soliton; }
};

// Options and their values, which are exact.
using OptionValues = std::map<std::string, std::string>;
OptionValues AsOptions(const Settings &settings);

// What a file settles. The command line may repeat it, and may change only -t_end and -guess_history.
struct Presets {
  std::string file;
  OptionValues values;
};

PetscErrorCode ReadSettings(const Presets &presets, Settings *settings);

// Takes the fewest equal steps of at most `longest` that end on time.
PetscErrorCode DivideTime(PetscReal longest, Settings *settings);

// As in "128^2" or "128x64".
std::string GridName(const Settings &settings);

PetscErrorCode DescribeSettings(const Settings &settings);
