#include "state/store/layered.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace tracelore::state {
namespace {

RC_GTEST_PROP(Layered, EditsOfACopyLeaveTheOriginal, (const std::vector<int>& seeds)) {
  LayeredVector<int> original;
  LayeredMap<std::size_t, int> original_map;
  for (const int seed : seeds) original_map.Edit(original.size() - 1) = original.Add(seed);
  original.Freeze();
  original_map.Freeze();

  auto copy = original;
  auto copied_map = original_map;
  std::vector<int> expected = seeds;
  for (const int value : *rc::gen::arbitrary<std::vector<int>>()) {
    const auto index = *rc::gen::inRange<std::size_t>(0, expected.size() + 1);
    if (index == expected.size()) expected.push_back(copy.Add(0));
    expected[index] ^= value;
    copy.Edit(index) ^= value;
    copied_map.Edit(index) ^= value;
  }
  RC_ASSERT(original.size() == seeds.size() && copy.size() == expected.size());
  for (std::size_t i = 0; i < seeds.size(); ++i)
    RC_ASSERT(original[i] == seeds[i] && original_map[i] == seeds[i]);
  for (std::size_t i = 0; i < expected.size(); ++i)
    RC_ASSERT(copy[i] == expected[i] && copied_map[i] == expected[i]);
}

}  // namespace
}  // namespace tracelore::state
