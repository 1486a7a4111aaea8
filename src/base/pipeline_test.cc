#include "base/pipeline.h"

#include <gtest/gtest.h>

#include <chrono>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include "base/parallel.h"
#include "base/work.h"

namespace tracelore {
namespace {

class FourThreads : public testing::Test {
 protected:
  void SetUp() override { SetThreadCount(4); }
  void TearDown() override { SetThreadCount(0); }

  // Of 200 jobs, which take uneven time.
  void RunJobs(int failing) {
    int taken = 0;
    std::vector<int> held(Pipeline::LaneCount());
    const auto take = [&](std::size_t lane) { return (held[lane] = taken++) < 200; };
    const auto prepare = [&](std::size_t lane) {
      std::this_thread::sleep_for(std::chrono::microseconds(held[lane] % 7 * 100));
      if (held[lane] == failing) throw std::runtime_error("failed");
    };
    Pipeline{take, prepare, [&](std::size_t lane) { finished_.push_back(held[lane]); }}.Run();
  }

  std::vector<int> finished_;
};

TEST_F(FourThreads, FinishJobsInOrder) {
  RunJobs(-1);
  std::vector<int> all(200);
  std::iota(all.begin(), all.end(), 0);
  EXPECT_EQ(finished_, all);
}

TEST_F(FourThreads, FinishNoJobAfterOneThatThrows) {
  EXPECT_THROW(RunJobs(100), std::runtime_error);
  EXPECT_LE(finished_.size(), 100U);
}

TEST_F(FourThreads, CountTheirWorkForTheCaller) {
  counted_work = 5;
  ParallelFor(40, [](std::size_t) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    ParallelFor(3, [](std::size_t) { ++counted_work; });
  });
  EXPECT_EQ(counted_work, 125U);
}

}  // namespace
}  // namespace tracelore
