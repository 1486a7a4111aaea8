#include "openapi/schema_inference.h"

#include <gtest/gtest.h>

#include "base/json.h"
#include "openapi/schema_view.h"

namespace tracelore::openapi {
namespace {

Tree AnyValue(std::mt19937_64& random, int depth) {
  const std::uint64_t kind = random() % (depth == 0 ? 4 : 7);
  if (kind == 0) return random() % 2 == 0 ? Tree::Null() : Tree::Bool(true);
  if (kind == 1) return Tree::Number(static_cast<double>(random() % 9) / 2);
  if (kind < 4) return kind == 2 ? "text" : "2024-05-01T10:00:00Z";
  Tree container = kind == 4 ? Tree::Array() : Tree::Object({{"id", AnyValue(random, 0)}});
  for (std::uint64_t left = random() % 4; left > 0; --left) {
    Tree item = AnyValue(random, depth - 1);
    kind == 4 ? container.Push(item) : container.Set(std::to_string(random() % 40), item);
  }
  return container;
}

TEST(SchemaInference, EachValueAndASampleFitTheSchema) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    std::mt19937_64 random(seed);
    std::vector<Tree> values;
    SchemaInference inference;
    while (values.size() <= 5 * seed) inference.Add(values.emplace_back(AnyValue(random, 3)));
    const SchemaSet set(inference.Schema());
    Maker maker{Time(), random};
    values.push_back(Sample({set, set.root()}, maker));
    for (const Tree& value : values)
      EXPECT_TRUE(set.Check(value, set.root(), "", SchemaSet::Use::kResponse).empty())
          << seed << ToJson(value);
  }
}

TEST(SchemaInference, OnlyManyObjectsMakeAFieldRequired) {
  SchemaInference inference;
  for (int count = 1; count <= 20; ++count) {
    inference.Add(Tree::Object({{"id", Tree::Int(count)}}));
    EXPECT_EQ(inference.Schema()["required"].size(), count / 20);
  }
  const SchemaSet set(inference.Schema());
  EXPECT_EQ(set.Check(Tree::Object({{"id", "7"}}), set.root(), "body").at(0).place, "body.id");
}

}  // namespace
}  // namespace tracelore::openapi
