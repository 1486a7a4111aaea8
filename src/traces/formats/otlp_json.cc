// OTLP/JSON, as the OpenTelemetry protocol specifies it and as Jaeger and Tempo vary it.
#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include <array>
#include <memory>

#include "base/json_documents.h"
#include "base/pipeline.h"
#include "base/text.h"
#include "traces/formats/format.h"
#include "traces/span_drafts.h"

namespace tracelore {
namespace {

bool IsOtlpJson(std::string_view start) {
  static const RE2 top_key(
      R"re((?i)"(resource[ _-]?(spans|logs|metrics)"\s*:\s*\[|batches"\s*:\s*\[\s*[{\]]))re",
      RE2::Latin1);
  return RE2::PartialMatch(start, top_key);
}

JsonView EitherOf(JsonView parent, std::string_view name, std::string_view other_name) {
  const JsonView member = parent[name];
  return member.exists() ? member : parent[other_name];
}

constexpr std::array<std::string_view, 13> kNames = {"traceId",
                                                     "spanId",
                                                     "parentSpanId",
                                                     "name",
                                                     "kind",
                                                     "startTimeUnixNano",
                                                     "endTimeUnixNano",
                                                     "attributes",
                                                     "status",
                                                     "events",
                                                     "links",
                                                     "traceState",
                                                     "flags"};

constexpr std::size_t GuessPlace(std::string_view name) {
  return (name.size() * 16 + static_cast<unsigned char>(name[1])) % 256;
}

// Which of the names a member is likely to have, so that one comparison settles it.
constexpr auto kGuesses = [] {
  std::array<std::uint8_t, 256> guesses{};
  guesses.fill(kNames.size());
  for (std::size_t i = 0; i < kNames.size(); ++i)
    guesses[GuessPlace(kNames[i])] = static_cast<std::uint8_t>(i);
  return guesses;
}();

// The members of a span, in the order of kNames, found in one pass.
class SpanFields {
 public:
  enum Field : std::uint8_t {
    kTrace,
    kId,
    kParent,
    kName,
    kKind,
    kStart,
    kEnd,
    kAttributes,
    kStatus,
    kEvents,
    kLinks,
    kState,
    kFlags,
    kCount
  };

  [[gnu::flatten]] explicit SpanFields(JsonView span) {
    span.ForEachMember([&](std::string_view name, JsonView value) {
      const std::uint8_t guess =
          name.size() < 2 ? std::uint8_t{kCount} : kGuesses[GuessPlace(name)];
      if (guess != kCount && kNames[guess] == name) {
        values_[guess] = value;
      } else if (!name.starts_with("dropped")) {
        const auto* known = std::ranges::find_if(
            kNames, [&](std::string_view usual) { return JsonView::SameName(name, usual); });
        if (known != kNames.end()) values_[known - kNames.begin()] = value;
      }
    });
  }

  JsonView operator[](Field field) const { return values_.at(field); }

 private:
  std::array<JsonView, kCount> values_;
};

class OtlpReader {
 public:
  explicit OtlpReader(TraceData& data) : data_(data) {}

  // What it has read waits for Commit().
  struct Draft {
    std::size_t first_step = 0;
    std::size_t end_step = 0;
    std::size_t without_spans = 0;  // Documents.
  };

  Draft Preview(JsonView document) {
    Draft draft{drafts_.step_count()};
    ReadDocument(document, draft, [] {});
    draft.end_step = drafts_.step_count();
    return draft;
  }

  void Commit(const Draft& draft, const std::string& file, std::size_t line) {
    const auto skip = [&](std::size_t count, const char* reason) {
      while (count-- > 0) data_.skipped.Add(reason, AtLine(file, line));
    };
    skip(draft.without_spans, "a document without spans");
    skip(drafts_.Commit(draft.first_step, draft.end_step, data_.spans),
         "a span without a valid id");
  }

  // Without a preview, and with few drafts in memory.
  void Read(JsonView document, const std::string& file, std::size_t line) {
    Draft draft;
    const auto commit = [&] {
      draft.end_step = drafts_.step_count();
      Commit(std::exchange(draft, {}), file, line);
      Forget();
    };
    ReadDocument(document, draft, [&] {
      if (drafts_.step_count() > kMaxWaitingSteps) commit();
    });
    commit();
  }

  void Forget() { drafts_.Clear(); }

 private:
  static constexpr std::size_t kMaxWaitingSteps = 1000;

  void ReadDocument(JsonView document, Draft& draft, const std::function<void()>& after_span) {
    if (document.is_array())
      return document.ForEachItem([&](JsonView item) { ReadDocument(item, draft, after_span); });
    if (const JsonView wrapped = EitherOf(document, "result", "trace"); wrapped.exists())
      document = wrapped;
    const JsonView batches = EitherOf(document, "resourceSpans", "batches");
    draft.without_spans += batches.is_array() ? 0 : 1;
    batches.ForEachItem([&](JsonView batch) {
      AddAttributes(batch["resource"]["attributes"], "");
      drafts_.AddResource();
      EitherOf(batch, "scopeSpans", "instrumentationLibrarySpans").ForEachItem([&](JsonView scope) {
        scope["spans"].ForEachItem([&](JsonView span) {
          ReadSpan(SpanFields(span));
          after_span();
        });
      });
    });
  }

  // In hexadecimal. Valid until the next use of `scratch_`.
  std::string_view Id(JsonView written) {
    const std::string_view id = written.text(scratch_);
    if (!id.ends_with('=')) return id;
    return scratch_ = absl::BytesToHexString(DecodeBase64(id).value_or(""));
  }

  [[gnu::always_inline]] static JsonView Content(JsonView any_value) {
    JsonView content = any_value.is_object() ? JsonView() : any_value;
    any_value.ForEachMember([&](std::string_view /*type*/, JsonView alternative) {
      if (!content.exists()) content = alternative;
    });
    return content;
  }

  [[gnu::noinline]] void AddValue(std::string_view key, JsonView content) {
    if (!content.is_object()) return drafts_.AddAttribute(key, content.text(scratch_));
    const std::vector<JsonView> items = content["values"].items();
    if (!items.empty() && items[0]["key"].exists())
      return AddAttributes(content["values"], std::string(key) + ".");
    std::vector<std::string> texts;
    for (const JsonView item : items) {
      if (Content(item).is_object()) {
        AddValue(key, Content(item));
      } else {
        texts.push_back(Content(item).text());
      }
    }
    drafts_.AddAttribute(key, Join(texts, ","));
  }

  [[gnu::flatten, gnu::noinline]] void AddAttributes(JsonView pairs, const std::string& prefix) {
    std::string key_scratch;
    pairs.ForEachItem([&](JsonView pair) {
      std::string_view key;
      bool is_added = false;
      // Each view is used where it is found, since copying one stalls the processor.
      const auto add = [&](JsonView content) {
        if (!content.exists() || std::exchange(is_added, true)) return;
        if (key.empty()) key = pair["key"].text(key_scratch);
        if (prefix.empty() && !content.is_object())
          return drafts_.AddAttribute(key, content.text(scratch_));
        AddValue(prefix + std::string(key), content);
      };
      // Their lengths tell "key" from "value" in any letter case.
      pair.ForEachMember([&](std::string_view name, JsonView member) {
        if (name.size() == 3) key = member.text(key_scratch);
        if (name.size() != 5) return;
        if (!member.is_object()) return add(member);
        member.ForEachMember([&](std::string_view /*type*/, JsonView content) { add(content); });
      });
    });
  }

  [[gnu::noinline]] static std::string ErrorMessage(const SpanFields& fields) {
    std::string message = fields[SpanFields::kStatus]["message"].text();
    fields[SpanFields::kEvents].ForEachItem([&](JsonView event) {
      event["attributes"].ForEachItem([&](JsonView pair) {
        if (message.empty() && pair["key"].text() == "exception.message")
          message = Content(pair["value"]).text();
      });
    });
    return message;
  }

  [[gnu::flatten, gnu::noinline]] void ReadSpan(const SpanFields& fields) {
    using enum SpanFields::Field;
    const auto time = [&](SpanFields::Field field) {
      return Time(std::chrono::nanoseconds(fields[field].integer().value_or(0)));
    };
    Span span{.id = ToSpanId(Id(fields[kId])),
              .parent_id = ToSpanId(Id(fields[kParent])),
              .start = time(kStart),
              .end = time(kEnd),
              .weight = WeightInTraceState(fields[kState].text(scratch_)),
              .kind = ToSpanKind(fields[kKind].text(scratch_)),
              .parent = ParentInFlags(fields[kFlags].integer().value_or(0))};
    const std::string_view status = Trim(fields[kStatus]["code"].text(scratch_));
    span.failed = status == "2" || (status.size() > 1 && Lower(status).ends_with("error"));
    std::string linked_trace;
    fields[kLinks].ForEachItem([&](JsonView link) {
      if (span.parent_id != 0) return;
      const std::string other(Id(link["traceId"]));
      if (EqualsIgnoringCase(other, Id(fields[kTrace]))) {
        span.parent_id = ToSpanId(Id(link["spanId"]));
        linked_trace.clear();
      } else if (linked_trace.empty()) {
        linked_trace = other;
      }
    });
    AddAttributes(fields[kAttributes], "");
    fields[kEvents].ForEachItem([&](JsonView event) {
      if (!event["name"].text(scratch_).starts_with("feature_flag")) return;
      drafts_.FoldFlag();
      event["attributes"].ForEachItem([&](JsonView pair) {
        if (const std::string key = pair["key"].text(); key.starts_with(kFlagPrefix))
          drafts_.AddAttribute(key, Content(pair["value"]).text(scratch_));
      });
    });
    std::string name_scratch;
    drafts_.AddSpan(span, {.name = fields[kName].text(name_scratch),
                           .message = span.failed ? ErrorMessage(fields) : "",
                           .linked_trace = linked_trace,
                           .trace = Id(fields[kTrace])});
  }

  TraceData& data_;
  SpanDrafts drafts_;
  std::string scratch_;
};

Status ReadOtlpJson(Input& input, TraceData& data) {
  OtlpReader in_order(data);
  const auto read = [&](JsonView document, std::size_t line) {
    in_order.Read(document, input.name(), line);
    return OkStatus();
  };
  std::vector<std::shared_ptr<OtlpReader>> lanes(Pipeline::LaneCount());
  const auto preview = [&](JsonView document, std::size_t lane) -> DocumentVisit {
    std::shared_ptr<OtlpReader>& reader = lanes[lane];
    if (!reader) reader = std::make_shared<OtlpReader>(data);
    // No draft is still waiting.
    if (reader.use_count() == 1) reader->Forget();
    return [&input, reader, draft = reader->Preview(document)](JsonView, std::size_t line) {
      reader->Commit(draft, input.name(), line);
      return OkStatus();
    };
  };
  return ForEachJsonDocument(input, data.skipped, read, "resourceSpans", preview);
}

}  // namespace

const TraceFormat kOtlpJson{"OTLP JSON", IsOtlpJson, ReadOtlpJson, true};

}  // namespace tracelore
