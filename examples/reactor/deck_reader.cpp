#include "deck_sections.hpp"
#include "output.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

namespace {

constexpr int kFormat = 1;
constexpr std::size_t kMostMegabytes = 64;

std::string ReadText(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 4096> chunk;
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), file.gcount());
    if (text.size() > kMostMegabytes << 20)
      throw std::runtime_error("a deck holds at most " + std::to_string(kMostMegabytes) + " MB");
  }
  if (!file.eof()) throw std::runtime_error(std::strerror(errno));
  return text;
}

Deck Parse(const std::string &path, const std::string &text) {
  if (const std::size_t zero = text.find('\0'); zero != std::string::npos)
    throw DeckError(1 + std::count(text.data(), text.data() + zero, '\n'), "this is not UTF-8 text; save it as that");
  CheckKeyDepth(text);
  toml::table document;
  try {
    document = toml::parse(text);
  } catch (const toml::parse_error &error) {
    throw DeckError(error.source().begin.line, std::string(error.description()));
  }
  const Field root(document, "");
  if (const std::optional<Field> format = root.Find("format"); format && format->Count() != kFormat)
    format->Fail(std::to_string(format->Count()) + " is newer than this program's, " + std::to_string(kFormat));
  root.AllowKeys({"format", "title", "groups", "chi", "buckling", "materials", "geometry", "boundary"});
  if (!root.Find("format")) root.Fail("must start with format = " + std::to_string(kFormat));

  Deck deck;
  deck.path = path;
  if (const std::optional<Field> title = root.Find("title")) deck.title = title->Text();
  deck.groups = root["groups"].Count();
  ReadMaterials(root, &deck);
  ReadGeometry(root["geometry"], &deck);
  ReadBoundary(root["boundary"], &deck);
  CheckMaterialsInUse(root["materials"], &deck);
  return deck;
}

} // namespace

PetscErrorCode ReadDeck(const std::string &path, Deck *deck) {
  std::string text;

  PetscFunctionBeginUser;
  PetscCall(OnFirstRank(path, [&] { text = ReadText(path); }));
  PetscCall(ShareFromFirstRank(&text));
  try {
    *deck = Parse(path, text);
  } catch (const DeckError &error) {
    SETERRQ(PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s:%d: %s", path.c_str(), int(error.line), error.what());
  }
  PetscFunctionReturn(kSuccess);
}
