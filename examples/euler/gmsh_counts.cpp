// DMPlex allocates for the counts in a Gmsh file before it reads what they count.
#include "mesh.hpp"

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <stdexcept>

void CheckGmshCounts(const std::string &path) {
  constexpr int kLongestWord = 64;
  constexpr std::uintmax_t kLeastBytes = 4; // of any node, element or name
  const std::uintmax_t size = std::filesystem::file_size(path);
  std::ifstream file(path, std::ios::binary);
  bool counts_are_text = true;
  for (std::string word; counts_are_text && file >> std::setw(kLongestWord) >> word;) {
    if (double version, is_binary; word == "$MeshFormat" && file >> version >> is_binary)
      counts_are_text = version < 3 || is_binary == 0;
    if (word != "$Nodes" && word != "$Elements" && word != "$PhysicalNames" && word != "$Entities") continue;
    std::array<char, 256> line{};
    (file >> std::ws).get(line.data(), line.size());
    std::uintmax_t first = 0, second = 0; // version 4 counts the blocks, and then their items
    std::istringstream(line.data()) >> first >> second;
    if (const std::uintmax_t count = std::max(first, second); count > size / kLeastBytes)
      throw std::runtime_error("truncated: " + word + " declares " + std::to_string(count) +
                               " items, but the file has only " + std::to_string(size) + " bytes");
  }
}
