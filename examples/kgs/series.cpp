#include "series.hpp"

#include "fields.hpp"
#include "output.hpp"
#include "paths.hpp"

PetscErrorCode Series::SetFromOptions(PetscInt steps) {
  PetscBool given;

  PetscFunctionBeginUser;
  PetscCall(GetOutputPath("-output", {".vtr"}, &path_));
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-output_every", &every_, &given));
  if (!given) PetscFunctionReturn(kSuccess);
  PetscCheck(every_ > 0 && !path_.empty(), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-output_every needs a positive number of steps, and -output FILE.vtr");
  steps_ = steps;
  stem_ = path_.substr(0, path_.rfind('.'));
  PetscCall(ClaimOutput("-output_every", stem_ + ".pvd"));
  for (PetscInt64 step = 0; step <= steps; step += every_) PetscCall(ClaimOutput("-output_every", FramePath(step)));
  PetscFunctionReturn(kSuccess);
}

std::string Series::FramePath(PetscInt64 step) const {
  const std::string number = std::to_string(step);
  return stem_ + "_" + std::string(std::to_string(steps_).size() - number.size(), '0') + number + ".vtr";
}

PetscErrorCode Series::WriteFrame(const State &state) {
  PetscFunctionBeginUser;
  if (every_ == 0 || state.step % every_ != 0) PetscFunctionReturn(kSuccess);
  frames_.push_back({FramePath(state.step), state.time()});
  PetscCall(WriteFields(state, frames_.back().path));
  PetscCall(WriteVtkSeries(stem_ + ".pvd", frames_));
  PetscCall(PublishOutputs());
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Series::WriteFinal(const State &state) const {
  return path_.empty() ? kSuccess : WriteFields(state, path_);
}
