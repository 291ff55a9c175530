// A mode's power, by assembly and by cell.
#pragma once

#include "multigroup.hpp"

#include <optional>

// Each assembly's mean power over its fuel, row by row as in the deck's maps. One without fuel has none.
using PowerMap = std::vector<std::vector<std::optional<double>>>;

// Collective. It also scales the flux, so that the mean power over all fuel is 1.
PetscErrorCode NormalisePower(const Mesh &mesh, const Multigroup &system, Vec flux, PowerMap *map);

// A line for each row, with `separator` between the entries, and `none` for an assembly without fuel.
std::string Tabulate(const PowerMap &map, const char *separator, const char *none);

// Writes each cell's power, material and fluxes for ParaView.
PetscErrorCode WriteFields(const Mesh &mesh, const Multigroup &system, Vec flux, const std::string &path);
