#include "report/style.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.h"

namespace tracelore {
namespace {

constexpr std::size_t kLineWidth = 100;
constexpr std::ptrdiff_t kShownPlaces = 3;

}  // namespace

std::string Style::Bold(std::string_view text) const {
  return colour ? fmt::format("\x1b[1m{}\x1b[0m", Printable(text)) : Printable(text);
}

std::string EscapeMarkdown(std::string_view text) {
  static const RE2 markup(R"([\\`*\[\]<>|~&#$!@]|\b_|_\b|^[-+=]|:/)");
  static const RE2 numbered(R"(^(\d+)([.)]))");
  std::string escaped = Printable(text);
  RE2::GlobalReplace(&escaped, markup, R"(\\\0)");
  RE2::Replace(&escaped, numbered, R"(\1\\\2)");
  return escaped;
}

std::string Percent(double share) {
  if (share == 0 || share == 1) return share == 0 ? "0%" : "100%";
  int decimals = 1;
  for (double edge = 0.001; decimals < 6 && std::min(share, 1 - share) < edge; edge /= 10)
    ++decimals;
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string WrappedList(std::string_view indent, std::string_view heading,
                        const std::vector<std::string>& items) {
  std::string text;
  std::string line = fmt::format("{}{}", indent, heading);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = Printable(items[i]) + (i + 1 < items.size() ? "," : "");
    if (i > 0 && line.size() + item.size() >= kLineWidth) {
      text += line + "\n";
      line = fmt::format("{}   ", indent);
    }
    line += " " + item;
  }
  return text + line + "\n";
}

std::string SkippedText(const Skipped& skipped) {
  std::string text;
  for (const auto& [reason, tally] : skipped.reasons()) {
    const auto shown = std::min(std::ssize(tally.places), kShownPlaces);
    text += Printable(fmt::format("Skipped {}: {} ({}{}).",
                                  Grouped(static_cast<double>(tally.count)), reason,
                                  Join({tally.places.begin(), tally.places.begin() + shown}, ", "),
                                  static_cast<std::size_t>(shown) < tally.count ? ", ..." : "")) +
            "\n";
  }
  return text;
}

Tree SkippedJson(const Skipped& skipped) {
  Tree reasons = Tree::Array();
  for (const auto& [reason, tally] : skipped.reasons()) {
    reasons.Push(Tree::Object({{"reason", reason},
                               {"count", Tree::Int(tally.count)},
                               {"first", tally.places.front()},
                               {"places", Tree::Strings(tally.places)}}));
  }
  return reasons;
}

}  // namespace tracelore
