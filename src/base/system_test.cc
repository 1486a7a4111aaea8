// Built once with each twin.
#include "base/system.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <functional>
#include <string>
#include <thread>

namespace tracelore {
namespace {

namespace fs = std::filesystem;

int ExitStatusOf(pid_t child) {
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool HoldsInAnotherProcess(const std::function<bool()>& claim) {
  const pid_t child = fork();
  if (child == 0) _exit(claim() ? 0 : 1);
  const int status = ExitStatusOf(child);
  EXPECT_GE(status, 0);
  return status == 0;
}

class FolderFlags : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  static int Open(const std::string& folder) { return open(folder.c_str(), O_RDONLY); }
  static bool IsSeen(const std::string& folder, std::int64_t number) {
    return HoldsInAnotherProcess([&] { return IsFlaggedByAnother(Open(folder), number); });
  }

  std::string folder_ = fs::temp_directory_path() / "flags-XXXXXX";
};

TEST_F(FolderFlags, AreSeenByOthersUntilLowered) {
  const std::int64_t number = std::int64_t{1} << 60;
  const int own = Open(folder_);
  SetFolderFlag(own, number, true);
  EXPECT_TRUE(fs::is_empty(folder_));  // Which also opens and closes the folder.
  EXPECT_TRUE(IsSeen(folder_, number));
  EXPECT_FALSE(IsSeen(folder_, number + 1));
  EXPECT_FALSE(IsFlaggedByAnother(own, number));
  fs::create_directory(folder_ + "/other");
  EXPECT_FALSE(IsSeen(folder_ + "/other", number));
  SetFolderFlag(own, number, false);
  EXPECT_FALSE(IsSeen(folder_, number));
  close(own);
}

TEST_F(FolderFlags, EndWithTheirProgram) {
  ASSERT_TRUE(HoldsInAnotherProcess([&] {
    SetFolderFlag(Open(folder_), 1, true);
    return IsSeen(folder_, 1);
  }));
  EXPECT_FALSE(IsSeen(folder_, 1));
}

TEST(System, LowersThePriorityOfOneThreadOnly) {
  const int before = getpriority(PRIO_PROCESS, 0);
  std::thread([] {
    LowerThreadPriority(19);
#ifdef TRACELORE_TWIN_linux
    EXPECT_EQ(getpriority(PRIO_PROCESS, 0), 19);
#endif
  }).join();
  EXPECT_EQ(getpriority(PRIO_PROCESS, 0), before);
}

// Also run through the loader.
TEST(System, FindsItsProgram) {
  const fs::path program = fs::canonical(TRACELORE_TEST_PROGRAM);
  EXPECT_EQ(FindOwnProgram(("." / fs::relative(program)).c_str()), program);
  EXPECT_TRUE(HoldsInAnotherProcess([&] {
    setenv("PATH", ("/nowhere:" + program.parent_path().string()).c_str(), 1);
    return FindOwnProgram(program.filename().c_str()) == program;
  }));
}

TEST(System, AScratchFileHasNoNameAndIsNotInherited) {
  const int file = OpenScratchFile();
  ASSERT_EQ(pwrite(file, "abc", 3, 0), 3);
  std::array<char, 8> text{};
  EXPECT_EQ(read(file, text.data(), text.size()), 3);
  EXPECT_STREQ(text.data(), "abc");
  struct stat about {};
  ASSERT_EQ(fstat(file, &about), 0);
  EXPECT_EQ(about.st_nlink, 0U);
  EXPECT_EQ(fcntl(file, F_GETFD), FD_CLOEXEC);
  close(file);
}

TEST(System, AChildInheritsOnlyStandardFiles) {
  const int extra = open("/dev/null", O_WRONLY);
  ASSERT_LT(extra, 10);  // A shell need not know higher ones.
  const auto can_write = [](int file, bool restricts) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (restricts) InheritOnlyStandardFiles(actions);
    std::array<std::string, 3> words{"sh", "-c", "true >&" + std::to_string(file)};
    std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data()};
    pid_t child = 0;
    EXPECT_EQ(posix_spawnp(&child, "sh", &actions, nullptr, arguments.data(), OwnEnvironment()), 0);
    posix_spawn_file_actions_destroy(&actions);
    return ExitStatusOf(child) == 0;
  };
  EXPECT_TRUE(can_write(extra, false));
  EXPECT_FALSE(can_write(extra, true));
  EXPECT_TRUE(can_write(STDERR_FILENO, true));
  close(extra);
}

// Whether the SIGINT that `cause` brings to a new session with a terminal seems to be the
// terminal's.
bool SeemsFromTerminal(const std::function<void(int keyboard)>& cause) {
  return HoldsInAnotherProcess([&] {
    alarm(10);
    setsid();
    const int keyboard = posix_openpt(O_RDWR | O_NOCTTY);
    if (grantpt(keyboard) != 0 || unlockpt(keyboard) != 0 || open(ptsname(keyboard), O_RDWR) < 0)
      std::abort();
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* info, void*) { _exit(IsFromTerminal(*info) ? 0 : 1); };
    sigaction(SIGINT, &action, nullptr);
    cause(keyboard);
    pause();
    return false;
  });
}

TEST(System, TellsAKeyFromAnotherProgram) {
  EXPECT_TRUE(SeemsFromTerminal([](int keyboard) { EXPECT_EQ(write(keyboard, "\x03", 1), 1); }));
  EXPECT_FALSE(SeemsFromTerminal([](int /*keyboard*/) { kill(getpid(), SIGINT); }));
}

}  // namespace
}  // namespace tracelore
