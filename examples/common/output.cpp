#include "output.hpp"

#include "draft.hpp"

#include <array>
#include <cstdio>
#include <map>
#include <new>
#include <stdexcept>

namespace {

std::map<std::string, Draft> drafts; // by path, on the first rank

} // namespace

PetscErrorCode OnFirstRank(const std::string &path, const std::function<void()> &work) {
  std::array<char, 2048> message{};
  PetscMPIInt rank;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  try {
    if (rank == 0) work();
  } catch (const std::exception &error) {
    const char *const cause = dynamic_cast<const std::bad_alloc *>(&error) ? "out of memory" : error.what();
    PetscCall(PetscSNPrintf(message.data(), message.size(), "%.1024s: %s", path.c_str(), cause));
  }
  PetscCallMPI(MPI_Bcast(message.data(), int(message.size()), MPI_CHAR, 0, PETSC_COMM_WORLD));
  PetscCheck(!message[0], PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s", message.data());
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode ShareFromFirstRank(std::string *text) {
  auto length = int(text->size());

  PetscFunctionBeginUser;
  PetscCall(ShareFromFirstRank(&length));
  text->resize(length);
  PetscCallMPI(MPI_Bcast(text->data(), length, MPI_CHAR, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode WriteFile(const std::string &path, const std::function<void(std::ostream &)> &write) {
  return OnFirstRank(path, [&] { drafts.try_emplace(path, path).first->second.Write(write); });
}

PetscErrorCode PublishOutputs() {
  std::string subject = "the standard output"; // and then each file in turn
  return OnFirstRank(subject, [&] {
    if (StandardOutputHasFailed()) throw std::runtime_error("a write failed");
    for (auto &[path, draft] : drafts) {
      subject = path;
      draft.Publish();
    }
    drafts.clear();
  });
}

void DiscardOutputs() { drafts.clear(); }

bool StandardOutputHasFailed() { return std::fflush(stdout) != 0 || std::ferror(stdout); }
