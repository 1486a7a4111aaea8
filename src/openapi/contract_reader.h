#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "traffic/recording.h"

namespace tracelore {

// What a stand-in needs of an OpenAPI document of any version, in one form and with the files that
// it refers to. docs/formats.md describes that form. The full paths of those files are added to
// the recording's side files.
StatusOr<Tree> ReadContract(const ApiDocument& document, std::set<std::string>& side_files,
                            std::vector<std::string>& warnings);

}  // namespace tracelore
