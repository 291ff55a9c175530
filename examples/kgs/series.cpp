#include "series.hpp"

#include "fields.hpp"
#include "output.hpp"
#include "paths.hpp"

#include <filesystem>
#include <sstream>

PetscErrorCode Series::SetFromOptions() {
  PetscFunctionBeginUser;
  PetscCall(GetOutputPath("-output", {".vtr"}, &path_));
  PetscCall(schedule_.SetFromOptions("-output", path_, 0));
  stem_ = path_.substr(0, path_.rfind('.'));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Series::ClaimFrames(const State &state) {
  const PetscInt64 period = schedule_.period();

  PetscFunctionBeginUser;
  if (period == 0) PetscFunctionReturn(kSuccess);
  steps_ = state.settings.steps;
  PetscCall(ClaimOutput("-output_every", stem_ + ".pvd"));
  for (PetscInt64 step = (state.step + period - 1) / period * period; step <= steps_; step += period)
    PetscCall(ClaimOutput("-output_every", FramePath(step)));
  PetscFunctionReturn(kSuccess);
}

std::string Series::FramePath(PetscInt64 step) const {
  const std::string number = std::to_string(step);
  return stem_ + "_" + std::string(std::to_string(steps_).size() - number.size(), '0') + number + ".vtr";
}

PetscErrorCode Series::WriteFrame(const State &state) {
  PetscFunctionBeginUser;
  if (!frames_.empty() && frames_.back().time == state.time()) frames_.pop_back(); // the checkpoint's own
  frames_.push_back({FramePath(state.step), state.time()});
  PetscCall(WriteFields(state, frames_.back().path));
  PetscCall(WriteVtkSeries(stem_ + ".pvd", frames_));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode Series::WriteFinal(const State &state) const {
  return path_.empty() ? kSuccess : WriteFields(state, path_);
}

void Series::Save(Records *records) const {
  std::string names;
  std::vector<double> times;
  for (const VtkFrame &frame : frames_) {
    names += std::filesystem::path(frame.path).filename().string() + '/';
    times.push_back(frame.time);
  }
  records->SetText("frame_names", names);
  records->SetNumbers("frame_times", times);
}

void Series::Restore(const Records &records) {
  std::istringstream names(records.Text("frame_names"));
  for (const double time : records.Numbers("frame_times")) {
    std::string name;
    std::getline(names, name, '/');
    const std::filesystem::path path = std::filesystem::path(stem_).replace_filename(name);
    std::error_code absent;
    if (path.string().rfind(stem_ + "_", 0) == 0 && std::filesystem::exists(path, absent))
      frames_.push_back({path, time});
  }
}
