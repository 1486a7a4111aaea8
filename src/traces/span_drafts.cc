#include "traces/span_drafts.h"

namespace tracelore {
namespace {

// Long enough for memory to answer.
constexpr std::size_t kStepsAhead = 6;

}  // namespace

void SpanDrafts::AddStep(Kind kind, std::string_view first, std::string_view second) {
  const auto size = [](const auto& parts) { return static_cast<std::uint32_t>(parts.size()); };
  const std::uint32_t middle = size(texts_.append(first));
  steps_.push_back({kind, size(settled_), size(spans_), middle, size(texts_.append(second))});
}

void SpanDrafts::AddSpan(const Span& span, const Texts& texts) {
  spans_.push_back(span);
  if (!texts.message.empty() || !texts.linked_trace.empty())
    AddStep(Kind::kRareTexts, texts.message, texts.linked_trace);
  AddStep(Kind::kSpan, texts.name, texts.trace);
}

std::size_t SpanDrafts::Commit(std::size_t first, std::size_t end, SpanStore& store) {
  std::size_t refused = 0;
  for (std::size_t i = first; i < end; ++i) {
    if (i + kStepsAhead < end) {
      const Step& later = steps_[i + kStepsAhead];
      const std::string_view text = Between(later.first_text_end, later.second_text_end);
      if (later.kind == Kind::kAttribute) store.ExpectText(text);
      if (later.kind == Kind::kSpan) store.ExpectTrace(text);
    }
    const Step before = Before(i);
    const Step& step = steps_[i];
    const std::string_view one = Between(before.second_text_end, step.first_text_end);
    const std::string_view other = Between(step.first_text_end, step.second_text_end);
    store.AddAttributes({settled_.data() + before.settled_end, settled_.data() + step.settled_end});
    if (step.kind == Kind::kAttribute) store.AddAttribute(one, other, memo_);
    if (step.kind == Kind::kFlag) store.FoldFlag();
    if (step.kind == Kind::kResource) resource_ = store.AddResource();
    if (step.kind < Kind::kRareTexts) continue;
    Span& span = spans_[step.span_end - 1];
    if (step.kind == Kind::kRareTexts) {
      span.message = store.Intern(one);
      span.linked_trace = store.Intern(other);
      continue;
    }
    span.name = store.Intern(one);
    span.resource = resource_;
    refused += store.Add(other, span) ? 0 : 1;
  }
  return refused;
}

void SpanDrafts::Clear() {
  steps_.clear();
  settled_.clear();
  spans_.clear();
  texts_.clear();
}

}  // namespace tracelore
