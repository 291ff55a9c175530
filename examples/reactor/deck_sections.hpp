// The parts of ReadDeck(), in the order that they must run.
#pragma once

#include "deck.hpp"
#include "toml_field.hpp"

void ReadMaterials(const Field &root, Deck *deck);
void ReadGeometry(const Field &geometry, Deck *deck);
void ReadBoundary(const Field &boundary, Deck *deck);

// Call before parsing. Throws if a dotted key has too many parts.
void CheckKeyDepth(std::string_view text);
