#include "draft.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

namespace {

[[noreturn]] void ThrowSystemError() { throw std::runtime_error(std::strerror(errno)); }

mode_t ModeOfNewFile() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

} // namespace

std::filesystem::path FollowLinks(std::filesystem::path path) {
  constexpr int kMostLinks = 40; // as in Linux
  std::error_code absent;
  for (int links = 0; std::filesystem::is_symlink(path, absent); ++links) {
    if (links == kMostLinks) throw std::runtime_error(std::strerror(ELOOP));
    path = path.parent_path() / std::filesystem::read_symlink(path);
  }
  return path;
}

Draft::Draft(const std::string &path) : target_(FollowLinks(path)), name_(target_.parent_path() / ".slant-XXXXXX") {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) ThrowSystemError();
  if (exists && !S_ISREG(old.st_mode)) throw std::runtime_error("not a regular file");
  if (exists && access(path.c_str(), W_OK) != 0) ThrowSystemError(); // renaming would pass over its protection

  const int file = mkstemp(name_.data());
  if (file < 0) ThrowSystemError();
  // Not every user may give a file away, and not every file system has modes.
  [[maybe_unused]] const bool keeps_group =
      exists && (fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, uid_t(-1), old.st_gid) == 0);
  fchmod(file, exists ? old.st_mode & 0777 : ModeOfNewFile());
  close(file);
}

Draft::~Draft() {
  if (!name_.empty()) unlink(name_.c_str());
}

void Draft::Write(const std::function<void(std::ostream &)> &write) {
  std::ofstream stream(name_, std::ios::binary);
  if (stream) write(stream);
  if (stream) stream.close();
  if (!stream) ThrowSystemError();

  // Or a crash of the machine could leave the new name without the new contents. Not every file system can do this.
  const int file = open(name_.c_str(), O_WRONLY);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  if (error != 0 && error != EINVAL) throw std::runtime_error(std::strerror(error));
}

void Draft::Publish() {
  if (std::rename(name_.c_str(), target_.c_str()) != 0) ThrowSystemError();
  name_.clear();
}
