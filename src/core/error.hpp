// What plans and kernels throw. The PETSc glue turns it into an error code.
#pragma once

#include <stdexcept>
#include <string>

namespace slant {

class Error : public std::runtime_error {
public:
  enum class Cause { OutOfMemory, TooLarge, Device };

  Error(Cause cause, const std::string &message) : std::runtime_error(message), cause_(cause) {}
  Cause cause() const { return cause_; }

private:
  Cause cause_;
};

} // namespace slant
