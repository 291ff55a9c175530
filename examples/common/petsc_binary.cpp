#include "petsc_binary.hpp"

#include "memory.hpp"
#include "throwing.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>

namespace {

// Converts between this machine's order of bytes and the files', which is big-endian.
template <class Value>
void SwapBytes(std::vector<Value> &values) {
  if (PetscBinaryBigEndian()) return;
  const PetscDataType type = std::is_same_v<Value, PetscInt> ? PETSC_INT : PETSC_SCALAR;
  Throwing([&] { return PetscByteSwap(values.data(), type, PetscInt(values.size())); });
}

template <class Value>
void WriteArray(std::ostream &stream, std::vector<Value> values) {
  SwapBytes(values);
  stream.write(reinterpret_cast<const char *>(values.data()), std::streamsize(values.size() * sizeof(Value)));
}

class BinaryReader {
public:
  // Reads the class of the first object.
  explicit BinaryReader(const std::string &path) : file_(path, std::ios::binary) {
    if (!file_) throw std::runtime_error(std::strerror(errno));
    if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("not a regular file");
    size_ = double(std::filesystem::file_size(path));
    class_ = Array<PetscInt>(1)[0];
    if (!at_matrix() && !at_vector())
      throw std::runtime_error("not a PETSc matrix or vector with " + std::to_string(8 * sizeof(PetscInt)) +
                               "-bit indices");
  }

  bool at_matrix() const { return class_ == MAT_FILE_CLASSID; }
  bool at_vector() const { return class_ == VEC_FILE_CLASSID; }

  Triplets Read() {
    Triplets triplets;
    const PetscInt entries = ReadSizes(&triplets);
    RequireMemory("an object of " + std::to_string(entries) + " entries", double(entries) * Triplets::kEntryBytes);
    const std::vector<PetscInt> lengths =
        at_matrix() ? Array<PetscInt>(triplets.rows) : std::vector<PetscInt>(entries, 1);
    triplets.column = at_matrix() ? Array<PetscInt>(entries) : std::vector<PetscInt>(entries, 0);
    triplets.value = Array<PetscScalar>(entries);
    MoveToNextObject();

    PetscInt i = 0;
    for (; i < triplets.rows && lengths[i] >= 0 && lengths[i] <= entries - PetscInt(triplets.row.size()); ++i)
      triplets.row.insert(triplets.row.end(), lengths[i], i);
    if (i < triplets.rows || PetscInt(triplets.row.size()) != entries)
      throw std::runtime_error("the row lengths do not add up to the number of entries");
    for (PetscInt k = 0; k < entries; ++k) {
      if (triplets.column[k] < 0 || triplets.column[k] >= triplets.cols)
        throw std::runtime_error("column index " + std::to_string(triplets.column[k]) + " is out of range");
      if (PetscIsInfOrNanScalar(triplets.value[k]))
        throw std::runtime_error("a value in row " + std::to_string(triplets.row[k]) + ", from 0, is not finite");
    }
    return triplets;
  }

  void Skip() {
    Triplets sizes;
    const PetscInt entries = ReadSizes(&sizes);
    file_.seekg(std::streamoff(BodyBytes(sizes.rows, entries)), std::ios::cur);
    MoveToNextObject();
  }

private:
  void RequireBytes(double bytes) {
    if (const double needed = double(file_.tellg()) + bytes; needed > size_)
      throw std::runtime_error("truncated: it has " + std::to_string(std::llround(size_)) + " bytes, but needs " +
                               std::to_string(std::llround(needed)));
  }

  template <class Value>
  std::vector<Value> Array(PetscInt count) {
    RequireBytes(double(count) * sizeof(Value));
    std::vector<Value> values(count);
    if (!file_.read(reinterpret_cast<char *>(values.data()), std::streamsize(values.size() * sizeof(Value))))
      throw std::runtime_error(std::strerror(errno));
    SwapBytes(values);
    return values;
  }

  double BodyBytes(PetscInt rows, PetscInt entries) const {
    return (at_matrix() ? double(rows) + double(entries) : 0) * sizeof(PetscInt) +
           double(entries) * sizeof(PetscScalar);
  }

  // Gives the number of entries.
  PetscInt ReadSizes(Triplets *triplets) {
    const std::vector<PetscInt> sizes = Array<PetscInt>(at_matrix() ? 3 : 1);
    if (*std::min_element(sizes.begin(), sizes.end()) < 0)
      throw std::runtime_error("a size is negative, or the matrix is dense");
    triplets->rows = sizes.front();
    triplets->cols = at_matrix() ? sizes[1] : 1;
    RequireBytes(BodyBytes(triplets->rows, sizes.back()));
    return sizes.back();
  }

  // Anything but another object is the second half of complex values.
  void MoveToNextObject() {
    class_ = 0;
    if (double(file_.tellg()) == size_) return;
    class_ = Array<PetscInt>(1)[0];
    if (class_ < PETSC_SMALLEST_CLASSID || class_ >= PETSC_SMALLEST_CLASSID + 100)
      throw std::runtime_error("more values than its sizes call for; does it hold complex numbers?");
  }

  std::ifstream file_;
  double size_;    // a real, as sizes from the file may overflow any integer
  PetscInt class_; // of the object ahead, or 0 at the end
};

PetscInt ReadBlockSize(const std::string &info_path, PetscInt rows) {
  constexpr int kLongestWord = 256;
  if (std::error_code absent; !std::filesystem::is_regular_file(info_path, absent)) return 1;
  std::ifstream info(info_path);
  for (std::string word; info >> std::setw(kLongestWord) >> word;) {
    if (word.front() == '#') info.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (word != "-matload_block_size") continue;
    if (PetscInt block; info >> block && block > 0 && rows % block == 0) return block;
    throw std::runtime_error("the block size in " + info_path + " does not divide the " + std::to_string(rows) +
                             " rows");
  }
  return 1;
}

} // namespace

// They start with a class number, so with a zero byte. Looking into a pipe would take its text away.
bool IsPetscBinary(const std::string &path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) && std::ifstream(path).peek() == 0;
}

Triplets ReadPetscBinary(const std::string &path) {
  BinaryReader reader(path);
  const bool is_matrix = reader.at_matrix();
  Triplets triplets = reader.Read();
  if (is_matrix) triplets.block = ReadBlockSize(path + ".info", triplets.rows);
  return triplets;
}

std::optional<Triplets> FindPetscBinaryVector(const std::string &path) {
  BinaryReader reader(path);
  while (reader.at_matrix()) reader.Skip();
  return reader.at_vector() ? std::optional(reader.Read()) : std::nullopt;
}

void WritePetscBinary(std::ostream &stream, std::vector<PetscScalar> vector) {
  WriteArray<PetscInt>(stream, {VEC_FILE_CLASSID, PetscInt(vector.size())});
  WriteArray(stream, std::move(vector));
}
