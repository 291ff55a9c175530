// A file that takes another's place in one step, once it is complete. Everything here throws the cause of a failure.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

// The file that `path` leads to through any symbolic links. It need not exist.
std::filesystem::path FollowLinks(std::filesystem::path path);

class Draft {
public:
  // Makes an empty file of a new name beside the one that `path` leads to, with that one's owner and mode.
  explicit Draft(const std::string &path);
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;
  // Removes the file, unless it was published.
  ~Draft();

  void Write(const std::function<void(std::ostream &)> &write);
  void Publish();

private:
  std::filesystem::path target_;
  std::string name_; // empty once published
};
