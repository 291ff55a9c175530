#include "records.hpp"

#include "memory.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string_view>

namespace {

constexpr std::string_view kSignature = "slant-kgs checkpoint", kLastRecord = "checksum";
constexpr std::uint64_t kFormat = 1; // new records leave it as it is, if an earlier reader may skip them

// FNV-1a of 64 bits, by Fowler, Noll and Vo.
class Checksum {
public:
  void Add(std::string_view bytes) {
    for (const char byte : bytes) hash_ = (hash_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  std::uint64_t value() const { return hash_; }

private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

// Every line of the file is a name, a space and a number.
struct Line {
  std::string name;
  std::uint64_t number;

  std::string text() const { return name + " " + std::to_string(number) + "\n"; }
};

// The name is empty if no such line follows.
Line ReadLine(std::istream &file) {
  std::array<char, 128> buffer{};
  if (!file.getline(buffer.data(), buffer.size()) || file.eof()) return {};
  const std::string text(buffer.data(), file.gcount() - 1);
  const std::size_t space = text.rfind(' ');
  Line line{text.substr(0, space), 0};
  std::from_chars(text.data() + space + 1, text.data() + text.size(), line.number);
  return line.text() == text + "\n" ? line : Line{};
}

// Between the host's order and the file's, which is little-endian.
void SwapIfBigEndian(char *bytes, std::size_t numbers) {
  for (std::size_t k = 0; PetscBinaryBigEndian() && k < numbers; ++k)
    std::reverse(bytes + k * sizeof(double), bytes + (k + 1) * sizeof(double));
}

} // namespace

void ThrowDamaged(const std::string &detail) { throw std::runtime_error("the checkpoint is damaged: " + detail); }

std::int64_t AsCount(double number, std::int64_t most) {
  if (number < 0 || number > double(most) || number != std::floor(number)) ThrowDamaged("a count is impossible");
  return std::int64_t(number);
}

Records Records::Read(const std::string &path) {
  constexpr std::size_t kMostRecords = 4096;
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open()) throw std::runtime_error(error ? error.message() : std::strerror(errno));

  const Line head = ReadLine(file);
  if (head.name != kSignature) throw std::runtime_error("not a checkpoint of slant-kgs");
  if (head.number != kFormat)
    throw std::runtime_error("the checkpoint has format " + std::to_string(head.number) +
                             ", and this release reads format " + std::to_string(kFormat));
  RequireMemory("the checkpoint", double(size));
  Records records;
  Checksum checksum;
  checksum.Add(head.text());
  for (Line line = ReadLine(file); !line.name.empty(); line = ReadLine(file)) {
    if (line.name == kLastRecord) {
      if (line.number != checksum.value()) ThrowDamaged("its checksum is wrong");
      if (std::uint64_t(file.tellg()) != size) ThrowDamaged("more follows its end");
      return records;
    }
    if (records.Has(line.name) || records.records_.size() == kMostRecords) ThrowDamaged("it has too many records");
    if (line.number > size - std::uint64_t(file.tellg())) break;
    std::string &bytes = records.records_[line.name];
    bytes.resize(line.number);
    file.read(bytes.data(), std::streamsize(bytes.size()));
    checksum.Add(line.text());
    checksum.Add(bytes);
  }
  ThrowDamaged("it is cut short, or a record's length is wrong");
}

void Records::Write(std::ostream &file) const {
  Checksum checksum;
  const auto put = [&](std::string_view bytes) {
    file << bytes;
    checksum.Add(bytes);
  };
  put(Line{std::string(kSignature), kFormat}.text());
  for (const auto &[name, bytes] : records_) {
    put(Line{name, bytes.size()}.text());
    put(bytes);
  }
  file << Line{std::string(kLastRecord), checksum.value()}.text();
}

void Records::SetNumbers(const std::string &name, const std::vector<double> &numbers) {
  std::string &bytes = records_[name];
  bytes.assign(reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(double));
  SwapIfBigEndian(bytes.data(), numbers.size());
}

const std::string &Records::Text(const std::string &name) const {
  if (!Has(name)) ThrowDamaged("it lacks the record " + name);
  return records_.at(name);
}

std::vector<double> Records::Numbers(const std::string &name) const {
  return Numbers(name, Text(name).size() / sizeof(double));
}

std::vector<double> Records::Numbers(const std::string &name, std::size_t count) const {
  const std::string &bytes = Text(name);
  if (bytes.size() != count * sizeof(double)) ThrowDamaged("the record " + name + " has the wrong length");
  std::vector<double> numbers(count);
  char *const copy = reinterpret_cast<char *>(numbers.data());
  std::copy(bytes.begin(), bytes.end(), copy);
  SwapIfBigEndian(copy, count);
  if (!std::all_of(numbers.begin(), numbers.end(), [](double number) { return std::isfinite(number); }))
    ThrowDamaged("the record " + name + " is not finite");
  return numbers;
}
