// The files within a file: those of a tar or zip archive, or else the file itself. It may be compressed, and may be a
// pipe. Everything here throws the cause of a failure.
#pragma once

#include "lines.hpp"

// The name is empty for a file that is no archive. The bytes last until `visit` returns.
using MemberVisitor = std::function<void(const std::string &name, const ByteSource &bytes)>;

void ForEachMember(const std::string &path, const MemberVisitor &visit);
