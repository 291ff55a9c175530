#include "npy.hpp"

#include "memory.hpp"

#include <algorithm>
#include <cstring>
#include <regex>
#include <stdexcept>

namespace {

// Memory grows only as the bytes arrive, whatever count a damaged header states.
std::string ReadExactly(std::istream &file, std::size_t count) {
  constexpr std::size_t kChunk = 1 << 24;
  std::string bytes;
  while (bytes.size() < count) {
    const std::size_t held = bytes.size();
    bytes.resize(std::min(count, held + kChunk));
    if (!file.read(&bytes[held], std::streamsize(bytes.size() - held)))
      throw std::runtime_error("the NumPy array is cut short");
  }
  return bytes;
}

std::uint64_t Unsigned(const char *bytes, std::size_t width, bool is_big_endian) {
  std::uint64_t value = 0;
  for (std::size_t k = 0; k < width; ++k)
    value = value << 8 | static_cast<unsigned char>(bytes[is_big_endian ? k : width - 1 - k]);
  return value;
}

template <class To, class From>
To BitCast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof(to));
  return to;
}

std::string ReadNpyHeader(std::istream &file) {
  constexpr std::uint64_t kLongest = 10000; // as in numpy.load()
  std::string start(8, '\0');
  file.read(start.data(), std::streamsize(start.size()));
  if (start.compare(0, 6, "\x93NUMPY") != 0) throw std::runtime_error("not an array as numpy.save() writes one");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) throw std::runtime_error("NumPy's format " + std::to_string(version) + " is unknown");
  const std::string field = ReadExactly(file, version == 1 ? 2 : 4);
  const std::uint64_t length = Unsigned(field.data(), field.size(), false);
  if (length > kLongest) throw std::runtime_error("the NumPy array's header is too long");
  return ReadExactly(file, length);
}

} // namespace

NpyArray::NpyArray(std::istream &file) {
  ParseHeader(ReadNpyHeader(file));
  auto bytes = double(width_);
  for (const std::int64_t extent : shape_) bytes *= double(extent);
  RequireMemory("the NumPy array", 3 * bytes); // with its reader's copy
  bytes_ = ReadExactly(file, std::size_t(bytes));
  if (file.peek() != std::istream::traits_type::eof()) throw std::runtime_error("more data follow the NumPy array");
}

// The header is a Python dictionary: {'descr': '<c16', 'fortran_order': False, 'shape': (64, 32), }
void NpyArray::ParseHeader(const std::string &header) {
  const auto value = [&](const std::string &key, const std::string &pattern, const char *complaint) {
    std::smatch parts;
    if (!std::regex_search(header, parts, std::regex("['\"]" + key + "['\"] ?: ?" + pattern)))
      throw std::runtime_error(complaint);
    return parts.str(1);
  };
  constexpr const char *kDamaged = "the NumPy array's header is damaged";
  has_fortran_order_ = value("fortran_order", "(True|False)", kDamaged) == "True";
  const std::string extents = value("shape", R"(\(((\d{1,18}L?(, ?|(?=\)))){0,8})\))", kDamaged);
  const std::regex number(R"(\d+)");
  for (std::sregex_iterator found(extents.begin(), extents.end(), number), end; found != end; ++found)
    shape_.push_back(std::stoll(found->str()));

  const std::string type =
      value("descr", R"(['"]([<>|](b1|[iu][1248]|f[48]|c8|c16|[SU][1-9]\d?))['"])",
            "the NumPy array's type must be an integer, float32, float64, complex64 or complex128");
  is_big_endian_ = type[0] == '>';
  kind_ = type[1];
  width_ = std::stoul(type.substr(2)) * (kind_ == 'U' ? 4 : 1);
}

std::size_t NpyArray::StoredAt(std::size_t position) const {
  if (!has_fortran_order_) return position;
  std::size_t stored = 0;
  for (auto extent = shape_.rbegin(); extent != shape_.rend(); position /= *extent++)
    stored = stored * *extent + position % *extent;
  return stored;
}

double NpyArray::Real(std::size_t offset, std::size_t width) const {
  const std::uint64_t bits = Unsigned(&bytes_[offset], width, is_big_endian_);
  if (kind_ == 'f' || kind_ == 'c') return width == 4 ? BitCast<float>(std::uint32_t(bits)) : BitCast<double>(bits);
  const std::uint64_t sign = std::uint64_t(1) << (8 * width - 1);
  return kind_ == 'i' ? double(BitCast<std::int64_t>((bits ^ sign) - sign)) : double(bits);
}

std::complex<double> NpyArray::operator[](std::size_t position) const {
  if (kind_ == 'S' || kind_ == 'U') throw std::runtime_error("the NumPy array holds text, not numbers");
  const std::size_t offset = StoredAt(position) * width_;
  if (kind_ != 'c') return Real(offset, width_);
  return {Real(offset, width_ / 2), Real(offset + width_ / 2, width_ / 2)};
}

std::string NpyArray::text() const {
  std::string letters = bytes_;
  letters.erase(std::remove(letters.begin(), letters.end(), '\0'), letters.end());
  return letters;
}
