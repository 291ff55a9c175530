#include "vtk.hpp"

#include "output.hpp"
#include "text.hpp"

#include <cstdint>
#include <filesystem>
#include <iomanip>

namespace {

using Array = std::vector<double>;

// The XML declares each array with its offset into the raw data at the end, where each follows its size in bytes.
void Write(std::ostream &file, const VtkGrid &grid, const std::vector<VtkArray> &arrays) {
  std::vector<const Array *> appended;
  std::uint64_t offset = 0;
  const auto declare = [&](const std::string &name, const Array &array) {
    file << R"(<DataArray type="Float64" format="appended" Name=")" << name << R"(" offset=")" << offset << "\"/>\n";
    appended.push_back(&array);
    offset += sizeof(offset) + array.size() * sizeof(double);
  };
  std::string extent;
  for (const Array &axis : grid.coordinates)
    extent += (extent.empty() ? "0 " : " 0 ") + std::to_string(axis.size() - 1);
  const char *section = grid.values == VtkGrid::Values::AtPoints ? "PointData" : "CellData";

  file << R"(<VTKFile type="RectilinearGrid" version="1.0" header_type="UInt64" byte_order=")"
       << (PetscBinaryBigEndian() ? "BigEndian" : "LittleEndian") << "\">\n<RectilinearGrid WholeExtent=\"" << extent
       << "\">\n"
       << R"(<FieldData><DataArray type="Float64" format="ascii" Name="TimeValue" NumberOfTuples="1">)"
       << std::setprecision(15) << grid.time << "</DataArray></FieldData>\n<Piece Extent=\"" << extent << "\">\n<"
       << section << " Scalars=\"" << arrays.front().name << "\">\n";
  for (const auto &[name, values] : arrays) declare(name, values);
  file << "</" << section << ">\n<Coordinates>\n";
  for (int axis = 0; axis < 3; ++axis) declare({"xyz"[axis]}, grid.coordinates[axis]);
  file << "</Coordinates>\n</Piece>\n</RectilinearGrid>\n<AppendedData encoding=\"raw\">\n_";
  for (const Array *array : appended) {
    const std::uint64_t bytes = array->size() * sizeof(double);
    file.write(reinterpret_cast<const char *>(&bytes), sizeof(bytes));
    file.write(reinterpret_cast<const char *>(array->data()), std::streamsize(bytes));
  }
  file << "\n</AppendedData>\n</VTKFile>\n";
}

} // namespace

PetscErrorCode WriteVtk(const std::string &path, const VtkGrid &grid, const std::vector<VtkArray> &arrays) {
  return WriteFile(path, [&](std::ostream &file) { Write(file, grid, arrays); });
}

PetscErrorCode WriteVtkSeries(const std::string &path, const std::vector<VtkFrame> &frames) {
  return WriteFile(path, [&](std::ostream &file) {
    file << "<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n" << std::setprecision(15);
    for (const VtkFrame &frame : frames)
      file << "<DataSet timestep=\"" << frame.time << "\" file=\""
           << EscapedForXml(std::filesystem::path(frame.path).filename().string()) << "\"/>\n";
    file << "</Collection>\n</VTKFile>\n";
  });
}
