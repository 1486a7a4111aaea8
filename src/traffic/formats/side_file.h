#pragma once

#include <set>
#include <string>

#include "base/status.h"

namespace tracelore {

// The absolute path of the folder that holds the file.
std::string FolderOf(const std::string& file);

// A body that a recording keeps in a file of its own. The name cannot lead out of the folder.
StatusOr<std::string> ReadSideFile(const std::string& folder, const std::string& name,
                                   std::set<std::string>* used = nullptr);

}  // namespace tracelore
