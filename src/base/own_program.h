#pragma once

#include <filesystem>

#include "base/system.h"

namespace tracelore {

// argv[0], for systems that know the program by nothing else.
inline const char* own_program_name = "";

// The file of the running program. Empty if the system does not say.
inline std::filesystem::path OwnProgram() { return FindOwnProgram(own_program_name); }

}  // namespace tracelore
