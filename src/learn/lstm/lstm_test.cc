#include <gmock/gmock.h>

#include <filesystem>
#include <random>

#include "base/parallel.h"
#include "learn/lstm/decoding.h"
#include "learn/lstm/training.h"

namespace tracelore::lstm {
namespace {

Symbols SymbolsOf(std::string_view text) { return {text.begin(), text.end()}; }

Turn TurnOf(std::string_view request, std::string_view response, std::vector<Tags> sight = {1}) {
  Turn turn{SymbolsOf(request), SymbolsOf(response), std::move(sight)};
  turn.response.push_back(kEnd);
  return turn;
}

Network Tiny(bool attends, int units = 12) {
  Symbols vocabulary = SymbolsOf("abcdefgh?");
  vocabulary.push_back(kEnd);
  return {{units, 2, attends, vocabulary}, 1};
}

std::string Answer(const Network& network, std::string_view request) {
  std::mt19937_64 random(1);
  const Symbols symbols = Decode(network, {{}, SymbolsOf(request), {1}, 20}, random).symbols;
  return {symbols.begin(), symbols.end()};
}

// The answer is the first letter, after five that do not matter.
Course FirstLetters() {
  Course course;
  std::mt19937 random(1);
  for (int i = 0; i < 64; ++i) {
    std::string request;
    while (request.size() < 6) request += static_cast<char>('a' + random() % 3);
    course.lessons.push_back({TurnOf(request + "?", request.substr(0, 1))});
  }
  return course;
}

TEST(Kernels, AllAgreeWithAPlainProduct) {
  const Matrix a(11, 16);
  const Matrix b(7, 112);
  std::mt19937 random(1);
  for (const Matrix* matrix : {&a, &b}) {
    for (float& number : matrix->numbers()) number = static_cast<float>(random() % 9);
  }
  for (const Kernels* kernels : AvailableKernels()) {
    const Matrix c(11, 112);
    kernels->multiply({11, 112, 7, a[0], 16, 1, b[0], 112, b[0], 0, c[0], 112});
    for (int row = 0; row < 11; ++row) {
      for (int column = 0; column < 112; ++column) {
        float sum = b[0][column];
        for (int k = 0; k < 7; ++k) sum += a[row][k] * b[k][column];
        ASSERT_EQ(c[row][column], sum) << kernels->name;
      }
    }
  }
}

TEST(Pass, GradientsAgreeWithFiniteDifferences) {
  const Lesson first = {TurnOf("abc?", "dab", {}), TurnOf("eh?", "abcd", {6, 1}),
                        TurnOf("gga?", "ehg", {2, 12, 1})};
  const Lesson second = {TurnOf("fedcba?", "fed")};
  const std::vector<const Lesson*> lessons = {&first, &second};
  for (const bool attends : {false, true}) {
    Network network = Tiny(attends, 5);
    Weights gradient = network.Zeros();
    Pass pass(network);
    pass.Run(lessons, &gradient);
    for (std::size_t i = 0; i < gradient.size(); ++i) {
      const std::span<float> slopes = gradient[i].numbers();
      const std::size_t steepest = std::ranges::max_element(slopes) - slopes.begin();
      ASSERT_GT(slopes[steepest], 0) << "matrix " << i;
      for (const std::size_t at : {steepest, std::size_t{1}, slopes.size() / 2}) {
        const auto loss_after = [&](float change) {
          network.weights[i].numbers()[at] += change;
          network.Refresh();
          return pass.Run(lessons, nullptr).loss;
        };
        const double above = loss_after(0.01F);
        const double below = loss_after(-0.02F);
        loss_after(0.01F);
        EXPECT_NEAR((above - below) / 0.02, slopes[at], 4e-4 + 0.005 * std::abs(slopes[at]))
            << "matrix " << i << " at " << at;
      }
    }
  }
}

TEST(Train, LearnsToRememberAcrossDistractions) {
  Network network = Tiny(false);
  ASSERT_TRUE(Train(network, FirstLetters(), {.batch = 16, .iterations = 200}).ok());
  EXPECT_EQ(Answer(network, "abbccb?") + Answer(network, "bacaac?") + Answer(network, "cbbaab?"),
            "abc");
}

TEST(Train, LearnsToCopyWordsThatItNeverSaw) {
  Course course;
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    std::string word = "abcdefg";
    std::shuffle(word.begin(), word.end(), random);
    word.resize(2 + random() % 6);
    ASSERT_NE(word, "gfbdace");
    course.lessons.push_back({TurnOf("h" + word + "?", "h" + word)});
  }
  Network network = Tiny(true);
  ASSERT_TRUE(Train(network, course, {.batch = 8, .iterations = 600}).ok());
  EXPECT_EQ(Answer(network, "hgfbdace?"), "hgfbdace");
}

TEST(Train, ResumesAsIfItHadNeverStoppedWhateverTheThreads) {
  Course course = FirstLetters();
  TrainingOptions options{.batch = 8, .iterations = 12};
  Network whole = Tiny(true);
  SetThreadCount(1);
  ASSERT_TRUE(Train(whole, course, options).ok());

  SetThreadCount(2);
  Time now;
  course.clock = [&] { return now += std::chrono::minutes(1); };
  options.checkpoint = testing::TempDir() + "lstm_test.checkpoint";
  std::filesystem::remove(options.checkpoint);
  Network cut = Tiny(true);
  EXPECT_TRUE(Train(cut, course, options)->ran_out_of_time);
  Network other = Tiny(false);
  EXPECT_THAT(Train(other, course, options).status().message(),
              testing::HasSubstr("other recordings"));
  Network resumed = Tiny(true);
  EXPECT_FALSE(Train(resumed, course, options)->ran_out_of_time);
  EXPECT_TRUE(ToBytes(resumed.weights) == ToBytes(whole.weights));
  EXPECT_FALSE(std::filesystem::exists(options.checkpoint));
}

}  // namespace
}  // namespace tracelore::lstm
