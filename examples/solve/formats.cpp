#include "formats.hpp"

#include "archive.hpp"
#include "harwell_boeing.hpp"
#include "matrix_market.hpp"
#include "paths.hpp"
#include "petsc_binary.hpp"
#include "scipy.hpp"
#include "table.hpp"

#include <filesystem>
#include <regex>

namespace {

enum class Wanted { Matrix, System, Columns };

bool StartsWith(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

// A source whose first bytes can be seen before they are read.
class Lookahead : public std::streambuf {
public:
  explicit Lookahead(ByteSource source) : source_(std::move(source)) { Lookahead::underflow(); }

  std::string_view start() const { return {gptr(), std::size_t(egptr() - gptr())}; }
  ByteSource bytes() {
    return [this](char *buffer, std::size_t size) { return std::size_t(sgetn(buffer, std::streamsize(size))); };
  }

private:
  int_type underflow() override {
    const std::size_t count = source_(buffer_.data(), buffer_.size());
    setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
    return count > 0 ? traits_type::to_int_type(buffer_[0]) : traits_type::eof();
  }

  ByteSource source_;
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
};

NpyArray ReadNpy(std::streambuf &bytes) {
  std::istream stream(&bytes);
  stream.exceptions(std::ios::badbit); // passes on what the source throws
  return NpyArray(stream);
}

void RefuseOtherFormats(std::string_view start) {
  if (StartsWith(start, "MATLAB"))
    throw std::runtime_error(
        "MATLAB's .mat files are not read; convert it by scipy.io.loadmat() and scipy.io.mmwrite()");
  const bool is_packed = StartsWith(start, "BZh") ||
                         StartsWith(start, "\xFD"
                                           "7zXZ") ||
                         StartsWith(start, "PK\3\4") || (start.size() > 257 && StartsWith(start.substr(257), "ustar"));
  if (is_packed && start.find('\0') != start.npos)
    throw std::runtime_error("unpack it first: it lies within another archive, or this build lacks libarchive");
}

StoredSystem ReadText(Lookahead &file, Wanted wanted) {
  LineReader first_lines([rest = file.start()](char *buffer, std::size_t size) mutable {
    const std::size_t count = rest.copy(buffer, size);
    rest.remove_prefix(count);
    return count;
  });
  const bool is_matrix_market = IsMatrixMarket(first_lines.Next());
  // A title may be blank.
  const bool is_harwell_boeing = IsHarwellBoeingType(first_lines.Next()) || IsHarwellBoeingType(first_lines.Next());
  LineReader lines(file.bytes());
  try {
    if (is_matrix_market) return {ReadMatrixMarket(lines), {}};
    if (is_harwell_boeing) return ReadHarwellBoeing(lines);
    if (wanted == Wanted::Columns) return {ReadTable(lines), {}};
  } catch (const BadEntry &fault) {
    throw std::runtime_error("Line " + std::to_string(lines.number()) + ": " + fault.what());
  }
  throw std::runtime_error("not a matrix in Harwell-Boeing's, PETSc's or SciPy's format, nor in Matrix Market's, which "
                           "starts with the banner %%MatrixMarket");
}

StoredSystem ReadMember(const ByteSource &bytes, Wanted wanted) {
  Lookahead file(bytes);
  if (StartsWith(file.start(), "\x93NUMPY")) return {FromDenseArray(ReadNpy(file)), {}};
  RefuseOtherFormats(file.start());
  return ReadText(file, wanted);
}

enum class Role { Other, Array, Matrix, RightHandSide };

// The SuiteSparse collection has NAME/NAME.mtx, with NAME_b.mtx and further NAME_*.mtx beside it.
Role RoleOf(const std::filesystem::path &member) {
  static const std::regex matrix_ending(R"(\.(mtx|mm|rb|hb|[rcip][suhzr]a))");
  const std::string stem = member.stem(), ending = Ending(member), folder = member.parent_path().filename();
  if (StartsWith(stem, "._")) return Role::Other; // macOS's attributes
  if (ending == ".npy") return Role::Array;
  if (!std::regex_match(ending, matrix_ending)) return Role::Other;
  if (StartsWith(stem, folder + "_")) return stem == folder + "_b" ? Role::RightHandSide : Role::Other;
  return stem != folder && stem.size() > 2 && stem.substr(stem.size() - 2) == "_b" ? Role::RightHandSide : Role::Matrix;
}

StoredSystem ReadAnyButBinary(const std::string &path, Wanted wanted) {
  constexpr std::size_t kMostArrays = 8; // SciPy saves up to six
  std::map<std::string, NpyArray> arrays;
  std::map<Role, StoredSystem> parts;
  ForEachMember(path, [&](const std::string &name, const ByteSource &bytes) {
    const Role role = name.empty() ? Role::Matrix : RoleOf(name);
    if (role == Role::Other || (role == Role::RightHandSide && wanted == Wanted::Matrix)) return;
    if (parts.count(role) || arrays.size() == kMostArrays)
      throw std::runtime_error("it holds several matrices, such as " + Quoted(name) + "; unpack the one to use");
    try {
      if (role != Role::Array) {
        parts[role] = ReadMember(bytes, wanted);
      } else {
        Lookahead file(bytes);
        arrays.emplace(std::filesystem::path(name).stem(), ReadNpy(file));
      }
    } catch (const std::runtime_error &error) {
      throw std::runtime_error((name.empty() ? "" : name + ": ") + error.what());
    }
  });
  if (!parts.count(Role::Matrix) && arrays.empty())
    throw std::runtime_error("the archive holds no matrix, such as a .mtx or .rb file");
  StoredSystem system =
      parts.count(Role::Matrix) ? std::move(parts[Role::Matrix]) : StoredSystem{FromArrays(arrays), {}};
  if (parts.count(Role::RightHandSide)) system.rhs = std::move(parts[Role::RightHandSide].matrix);
  if (wanted == Wanted::Matrix) system.rhs.reset();
  return system;
}

} // namespace

StoredSystem ReadSystem(const std::string &path, bool wants_rhs) {
  if (!IsPetscBinary(path)) return ReadAnyButBinary(path, wants_rhs ? Wanted::System : Wanted::Matrix);
  return {ReadPetscBinary(path), wants_rhs ? FindPetscBinaryVector(path) : std::nullopt};
}

Triplets ReadColumns(const std::string &path) {
  if (IsPetscBinary(path)) {
    std::optional<Triplets> vector = FindPetscBinaryVector(path);
    return vector ? std::move(*vector) : ReadPetscBinary(path);
  }
  StoredSystem stored = ReadAnyButBinary(path, Wanted::Columns);
  return std::move(stored.rhs ? *stored.rhs : stored.matrix);
}
