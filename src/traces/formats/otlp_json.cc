// OTLP/JSON, as the OpenTelemetry protocol specifies it and as Jaeger and Tempo vary it.
#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include <array>

#include "base/json_documents.h"
#include "base/text.h"
#include "traces/formats/format.h"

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

  explicit SpanFields(JsonView span) {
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
  explicit OtlpReader(TraceData& data) : store_(data.spans), skipped_(data.skipped) {}

  void ReadDocument(JsonView document, const std::string& place) {
    if (document.is_array())
      return document.ForEachItem([&](JsonView item) { ReadDocument(item, place); });
    if (const JsonView wrapped = EitherOf(document, "result", "trace"); wrapped.exists())
      document = wrapped;
    const JsonView batches = EitherOf(document, "resourceSpans", "batches");
    if (!batches.is_array()) skipped_.Add("a document without spans", place);
    batches.ForEachItem([&](JsonView batch) {
      AddAttributes(batch["resource"]["attributes"], "");
      const std::uint32_t resource = store_.AddResource();
      EitherOf(batch, "scopeSpans", "instrumentationLibrarySpans").ForEachItem([&](JsonView scope) {
        scope["spans"].ForEachItem([&](JsonView span) {
          if (!ReadSpan(SpanFields(span), resource))
            skipped_.Add("a span without a valid id", place);
        });
      });
    });
  }

 private:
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

  void AddValue(std::string_view key, JsonView content) {
    if (!content.is_object()) return store_.AddAttribute(key, content.text(scratch_));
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
    store_.AddAttribute(key, Join(texts, ","));
  }

  void AddAttributes(JsonView pairs, const std::string& prefix) {
    std::string key_scratch;
    pairs.ForEachItem([&](JsonView pair) {
      std::string_view key;
      JsonView content;
      // Their lengths tell "key" from "value" in any letter case.
      pair.ForEachMember([&](std::string_view name, JsonView member) {
        if (name.size() == 3) key = member.text(key_scratch);
        if (name.size() == 5) content = Content(member);
      });
      if (prefix.empty() && !content.is_object())
        return store_.AddAttribute(key, content.text(scratch_));
      AddValue(prefix + std::string(key), content);
    });
  }

  static std::string ErrorMessage(const SpanFields& fields) {
    std::string message = fields[SpanFields::kStatus]["message"].text();
    fields[SpanFields::kEvents].ForEachItem([&](JsonView event) {
      event["attributes"].ForEachItem([&](JsonView pair) {
        if (message.empty() && pair["key"].text() == "exception.message")
          message = Content(pair["value"]).text();
      });
    });
    return message;
  }

  bool ReadSpan(const SpanFields& fields, std::uint32_t resource) {
    using enum SpanFields::Field;
    const auto time = [&](SpanFields::Field field) {
      return Time(std::chrono::nanoseconds(fields[field].integer().value_or(0)));
    };
    Span span{.id = ToSpanId(Id(fields[kId])),
              .parent_id = ToSpanId(Id(fields[kParent])),
              .start = time(kStart),
              .end = time(kEnd),
              .name = store_.Intern(fields[kName].text(scratch_)),
              .resource = resource,
              .weight = WeightInTraceState(fields[kState].text(scratch_)),
              .kind = ToSpanKind(fields[kKind].text(scratch_)),
              .parent = ParentInFlags(fields[kFlags].integer().value_or(0))};
    const std::string_view status = Trim(fields[kStatus]["code"].text(scratch_));
    span.failed = status == "2" || (status.size() > 1 && Lower(status).ends_with("error"));
    if (span.failed) span.message = store_.Intern(ErrorMessage(fields));
    fields[kLinks].ForEachItem([&](JsonView link) {
      if (span.parent_id != 0) return;
      const std::string other(Id(link["traceId"]));
      if (EqualsIgnoringCase(other, Id(fields[kTrace]))) {
        span.parent_id = ToSpanId(Id(link["spanId"]));
        span.linked_trace = 0;
      } else if (span.linked_trace == 0) {
        span.linked_trace = store_.Intern(other);
      }
    });
    AddAttributes(fields[kAttributes], "");
    fields[kEvents].ForEachItem([&](JsonView event) {
      if (!event["name"].text(scratch_).starts_with("feature_flag")) return;
      store_.FoldFlag();
      event["attributes"].ForEachItem([&](JsonView pair) {
        if (const std::string key = pair["key"].text(); key.starts_with(kFlagPrefix))
          store_.AddAttribute(key, Content(pair["value"]).text(scratch_));
      });
    });
    return store_.Add(Id(fields[kTrace]), span);
  }

  SpanStore& store_;
  Skipped& skipped_;
  std::string scratch_;
};

Status ReadOtlpJson(Input& input, TraceData& data) {
  OtlpReader reader(data);
  const auto read = [&](JsonView document, std::size_t line) {
    reader.ReadDocument(document, AtLine(input.name(), line));
    return OkStatus();
  };
  return ForEachJsonDocument(input, data.skipped, read, "resourceSpans");
}

}  // namespace

const TraceFormat kOtlpJson{"OTLP JSON", IsOtlpJson, ReadOtlpJson, true};

}  // namespace tracelore
