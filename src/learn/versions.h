#pragma once

#include <string>

#include "learn/column.h"

namespace tracelore {

bool IsSpelledLikeVersion(const std::string& value);
// By their numbers. False unless both are spelled like versions.
bool IsOlderVersion(const std::string& one, const std::string& other);
// By its role, by a name such as git_sha, or by how its values are spelled.
bool HoldsVersions(const Column& column);

}  // namespace tracelore
