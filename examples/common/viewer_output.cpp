#include "viewer_output.hpp"

#include "output.hpp"
#include "paths.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

// A new folder of the first rank's, which goes with all that it holds.
class ScratchFolder {
public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    if (is_owner_) std::filesystem::remove_all(name_, ignored);
  }

  PetscErrorCode Create() {
    PetscFunctionBeginUser;
    PetscCall(OnFirstRank("the folder for temporary files", [&] {
      name_ = std::filesystem::temp_directory_path() / "slant-XXXXXX";
      is_owner_ = mkdtemp(name_.data()) != nullptr;
      if (!is_owner_) throw std::runtime_error(std::strerror(errno));
    }));
    PetscCall(ShareFromFirstRank(&name_));
    PetscFunctionReturn(kSuccess);
  }

  const std::string &name() const { return name_; }

private:
  std::string name_;
  bool is_owner_ = false;
};

// Some viewers ignore a failure to close their file.
void CopyIfComplete(const std::string &scratch, const std::string &trailer, std::ostream &copy) {
  std::ifstream file(scratch, std::ios::binary);
  std::string last(trailer.size(), '\0');
  file.seekg(-std::streamoff(last.size()), std::ios::end).read(last.data(), std::streamsize(last.size()));
  if (!file || last != trailer) throw std::runtime_error("its temporary copy " + scratch + " was cut short");
  file.seekg(0);
  for (std::array<char, 1 << 16> chunk; copy && file.read(chunk.data(), chunk.size()).gcount() > 0;)
    copy.write(chunk.data(), file.gcount());
  if (file.bad()) throw std::runtime_error("cannot read its temporary copy " + scratch);
}

} // namespace

ViewerSpec::ViewerSpec(const std::string &value) {
  std::istringstream parts(value);
  for (std::string *part : {&type, &file, &format, &mode}) std::getline(parts, *part, ':');
}

PetscErrorCode WriteThroughViewer(const std::string &path, const char *ending, const std::string &trailer,
                                  const std::function<PetscErrorCode(const std::string &)> &view) {
  ScratchFolder folder;
  std::string cause;

  PetscFunctionBeginUser;
  PetscCall(folder.Create());
  const std::string scratch = folder.name() + "/view" + ending;
  PetscCall(Attempt([&] { return view(scratch); }, &cause));
  PetscCheck(cause.empty(), PETSC_COMM_WORLD, PETSC_ERR_FILE_WRITE, "%s: writing its temporary copy failed: %s",
             path.c_str(), cause.c_str());
  PetscCall(WriteFile(path, [&](std::ostream &copy) { CopyIfComplete(scratch, trailer, copy); }));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode MatrixView::SetFromOptions(const char *option) {
  const char *value = nullptr;
  PetscBool given, is_format = PETSC_TRUE;
  PetscEnum format;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsFindPair(nullptr, nullptr, option, &value, &given));
  option_ = option;
  spec_ = ViewerSpec(given && value ? value : "");
  if (!spec_.format.empty()) PetscCall(PetscEnumFind(PetscViewerFormats, spec_.format.c_str(), &format, &is_format));
  PetscCheck(is_format, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "%s: unknown format '%s'", option,
             spec_.format.c_str());
  if (!has_file()) PetscFunctionReturn(kSuccess);
  PetscCheck((spec_.mode.empty() || spec_.mode == "write") && Ending(spec_.file) != ".gz", PETSC_COMM_WORLD,
             PETSC_ERR_USER_INPUT, "%s can neither append to a file nor compress one", option);
  PetscCall(ClaimOutput(option, spec_.file));
  if (is_binary()) PetscCall(ClaimOutput(option, spec_.file + ".info"));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode MatrixView::View(Mat A) const {
  PetscInt block;
  const auto view = [&](const std::string &scratch) {
    const std::string value = spec_.type + ":" + scratch + ":" + spec_.format;
    PetscCall(PetscOptionsSetValue(nullptr, option_, value.c_str()));
    return MatViewFromOptions(A, nullptr, option_);
  };

  PetscFunctionBeginUser;
  if (!has_file()) PetscFunctionReturn(MatViewFromOptions(A, nullptr, option_));
  PetscCall(WriteThroughViewer(spec_.file, "", "", view));
  PetscCall(MatGetBlockSize(A, &block));
  if (is_binary())
    PetscCall(
        WriteFile(spec_.file + ".info", [&](std::ostream &info) { info << "-matload_block_size " << block << '\n'; }));
  PetscFunctionReturn(kSuccess);
}
