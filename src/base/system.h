#pragma once

#include <spawn.h>

#include <csignal>
#include <cstdint>
#include <filesystem>

// All that needs more than POSIX to be done well. system_linux.cc does it so, and its twin
// system_posix.cc as well as POSIX allows. The option TRACELORE_PORTABLE chooses.
namespace tracelore {

// Lets other threads go first.
void LowerThreadPriority(int niceness = 5);

// The file of the running program, given its argv[0]. Empty if the system does not say.
std::filesystem::path FindOwnProgram(const char* started_as);

// Numbered flags on an open folder, which other programs see, and which leave no file in it. A
// flag ends with the program, or on Linux with the descriptor. The portable twin shows flags only
// to the same user. Where there are no locks, none is seen.
void SetFolderFlag(int folder, std::int64_t number, bool is_raised);
bool IsFlaggedByAnother(int folder, std::int64_t number);

// The descriptor of an empty file without a name, which children do not inherit, or -1.
int OpenScratchFile();

// Makes the child inherit only standard input, output and error. Call it after other actions.
void InheritOnlyStandardFiles(posix_spawn_file_actions_t& actions);

char** OwnEnvironment();

// Whether the system raised the signal, as for a key at the terminal. Safe in a signal handler.
bool IsFromTerminal(const siginfo_t& signal);

}  // namespace tracelore
