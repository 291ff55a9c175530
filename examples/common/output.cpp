#include "output.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace {

// A name beside `path`. The file of that name goes when this does.
class TemporaryFile {
public:
  explicit TemporaryFile(const std::string &path) : name_(path + ".partial") {
    if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))
      throw std::runtime_error("not a regular file");
  }
  TemporaryFile(const TemporaryFile &) = delete;
  TemporaryFile &operator=(const TemporaryFile &) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(name_, ignored);
  }

  const std::string &name() const { return name_; }

private:
  std::string name_;
};

void WriteStream(const std::string &path, const std::function<void(std::ostream &)> &write) {
  std::ofstream stream(path, std::ios::binary);
  if (!stream) throw std::runtime_error(std::strerror(errno));
  write(stream);
  stream.close();
  if (!stream) throw std::runtime_error(std::strerror(errno));
}

} // namespace

PetscErrorCode OnFirstRank(const std::string &path, const std::function<void()> &work) {
  std::array<char, 512> cause{};
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  try {
    if (rank == 0) work();
  } catch (const std::exception &error) {
    PetscCall(PetscSNPrintf(cause.data(), cause.size(), ": %s", error.what()));
  }
  PetscCallMPI(MPI_Bcast(cause.data(), int(cause.size()), MPI_CHAR, 0, PETSC_COMM_WORLD));
  PetscCheck(!cause[0], PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s%s", path.c_str(), cause.data());
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ReplaceFile(const std::string &path, const std::function<void(const std::string &)> &write) {
  return OnFirstRank(path, [&] {
    const TemporaryFile temporary(path);
    write(temporary.name());
    std::filesystem::rename(temporary.name(), path);
  });
}

PetscErrorCode WriteFile(const std::string &path, const std::function<void(std::ostream &)> &write) {
  return ReplaceFile(path, [&](const std::string &temporary) { WriteStream(temporary, write); });
}

PetscErrorCode CheckWritable(const std::string &path) {
  if (path.empty()) return kSuccess;
  return OnFirstRank(path, [&] { WriteStream(TemporaryFile(path).name(), [](std::ostream &) {}); });
}
