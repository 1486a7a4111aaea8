#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "traces/attribute_memo.h"
#include "traces/span_store.h"

namespace tracelore {

// Notes the calls that a reader would make of a SpanStore, so that several can read at once. The
// attributes that it has passed to the store before are settled on the spot. The store ends up the
// same as if it had been called itself.
class SpanDrafts {
 public:
  // The texts of a span, which has no numbers for them yet.
  struct Texts {
    std::string_view name;
    std::string_view message;
    std::string_view linked_trace;
    std::string_view trace;
  };

  void AddAttribute(std::string_view key, std::string_view value) {
    if (value.empty()) return;
    if (const Attribute* known = memo_.Find(key, value)) return settled_.push_back(*known);
    AddStep(Kind::kAttribute, key, value);
  }
  void FoldFlag() { AddStep(Kind::kFlag); }
  // Of the spans that follow.
  void AddResource() { AddStep(Kind::kResource); }
  void AddSpan(const Span& span, const Texts& texts);

  std::size_t step_count() const { return steps_.size(); }
  // Makes the calls of these steps, always to the same store. Returns how many spans it refused.
  std::size_t Commit(std::size_t first, std::size_t end, SpanStore& store);
  void Clear();

 private:
  enum class Kind : std::uint8_t { kAttribute, kFlag, kResource, kRareTexts, kSpan };

  // Each part ends where that of the next step starts.
  struct Step {
    Kind kind = Kind::kFlag;
    std::uint32_t settled_end = 0;
    std::uint32_t span_end = 0;
    std::uint32_t first_text_end = 0;
    std::uint32_t second_text_end = 0;
  };

  void AddStep(Kind kind, std::string_view first = "", std::string_view second = "");
  Step Before(std::size_t step) const { return step == 0 ? Step() : steps_[step - 1]; }
  std::string_view Between(std::uint32_t start, std::uint32_t end) const {
    return {texts_.data() + start, end - start};
  }

  AttributeMemo memo_;
  std::vector<Step> steps_;
  std::vector<Attribute> settled_;
  std::vector<Span> spans_;
  std::string texts_;
  std::uint32_t resource_ = 0;
};

}  // namespace tracelore
