// The parts of ReadDeck(), in the order that they must run.
#pragma once

#include "deck.hpp"
#include "toml_field.hpp"

void ReadMaterials(const Field &root, Deck *deck);
void ReadGeometry(const Field &geometry, Deck *deck);
void ReadBoundary(const Field &boundary, Deck *deck);
void CheckMaterialsInUse(const Field &materials, Deck *deck);

// At [2 * axis + side].
inline constexpr std::array<std::string_view, 6> kSideNames{"west", "east", "south", "north", "bottom", "top"};

// Call before parsing. Throws if a dotted key has too many parts.
void CheckKeyDepth(std::string_view text);
