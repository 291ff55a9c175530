#include "history.hpp"

#include "output.hpp"
#include "paths.hpp"

#include <iomanip>

PetscErrorCode History::SetFromOptions() {
  PetscFunctionBeginUser;
  PetscCall(GetOutputPath("-invariants", {".csv"}, &path_));
  PetscCall(schedule_.SetFromOptions("-invariants", path_, 1));
  PetscFunctionReturn(kSuccess);
}

PetscErrorCode History::Record(const Scheme &scheme) {
  const PetscInt step = scheme.state.step;
  Invariants values;

  PetscFunctionBeginUser;
  if (step > 0 && step < scheme.state.settings.steps && !schedule_.IsDue(step)) PetscFunctionReturn(kSuccess);
  PetscCall(MeasureInvariants(scheme, &values));
  rows_.push_back({step, values});
  PetscFunctionReturn(kSuccess);
}

Invariants History::Drift(const Invariants &values) const {
  const auto drift = [](PetscReal now, PetscReal first) { return (now - first) / (first == 0 ? 1 : std::abs(first)); };
  const Invariants &first = rows_.front().values;
  return {drift(values.mass, first.mass), drift(values.energy, first.energy)};
}

PetscErrorCode History::Write(const Settings &settings) const {
  if (path_.empty()) return kSuccess;
  return WriteFile(path_, [&](std::ostream &file) {
    file << "step,time,mass,energy,mass_drift,energy_drift\n";
    for (const auto &[step, values] : rows_)
      file << step << ',' << std::setprecision(15) << PetscReal(step) * settings.dt << ',' << std::setprecision(17)
           << values.mass << ',' << values.energy << ',' << std::setprecision(4) << Drift(values).mass << ','
           << Drift(values).energy << '\n';
  });
}

void History::Save(Records *records) const {
  std::vector<double> numbers;
  for (const auto &[step, values] : rows_) numbers.insert(numbers.end(), {double(step), values.mass, values.energy});
  records->SetNumbers("invariants", numbers);
}

// A row at `step` itself is measured again, if the new run has one there.
void History::Restore(const Records &records, PetscInt step) {
  const std::vector<double> numbers = records.Numbers("invariants");
  if (numbers.empty() || numbers.size() % 3 != 0 || numbers[0] != 0) ThrowDamaged("its invariants are incomplete");
  for (std::size_t k = 0; k < numbers.size(); k += 3)
    if (AsCount(numbers[k], step) < step) rows_.push_back({PetscInt(numbers[k]), {numbers[k + 1], numbers[k + 2]}});
}
