#include "traffic/message/events.h"

#include <algorithm>

#include "base/json.h"

namespace tracelore {
namespace {

std::vector<std::string_view> SplitAfter(std::string_view bytes, bool needs_empty_line) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  for (std::size_t line = 0; line < bytes.size();) {
    const std::size_t next = std::min(bytes.find('\n', line), bytes.size() - 1) + 1;
    const bool is_empty = Trim(bytes.substr(line, next - line)).empty();
    if ((is_empty == needs_empty_line && (!is_empty || line != start)) || next == bytes.size()) {
      parts.push_back(bytes.substr(start, next - start));
      start = next;
    }
    line = next;
  }
  return parts;
}

std::optional<Tree> ParseEvent(std::string_view bytes) {
  Tree event = Tree::Object();
  std::vector<std::string> data;
  for (std::string& line : Split(bytes, "\n")) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) continue;
    const std::string name = line.substr(0, line.find(':'));
    std::string value = line.substr(std::min(name.size() + 1, line.size()));
    if (value.starts_with(' ')) value.erase(0, 1);
    if (!IsOneOf(name, {"", "data", "event", "id", "retry"})) return std::nullopt;
    name == "data" ? data.push_back(std::move(value))
                   : event.Set("#" + (name.empty() ? "comment" : name), std::move(value));
  }
  if (data.empty()) return event;
  Tree content = ParseJson(Join(data, "\n")).value_or(Tree());
  if (content.keys().empty() || std::ranges::any_of(content.keys(), [](const std::string& key) {
        return key.starts_with('#');
      }))
    content = Tree::Object({{"#data", Join(data, "\n")}});
  for (std::size_t i = 0; i < content.size(); ++i)
    event.Add(content.keys()[i], std::move(content.items()[i]));
  return event;
}

bool IsMarker(const Tree& event) {
  return HasWord(event["#event"].text(), {"end", "done", "stop", "close", "complete", "finish"}) ||
         std::ranges::all_of(event.keys(),
                             [](const std::string& key) { return key.starts_with('#'); });
}

// A client's text must not start a field of its own.
void AppendField(std::string_view name, const std::string& value, std::string& bytes) {
  const std::string text = ReplaceAll(ReplaceAll(value, "\r\n", "\n"), "\r", "\n");
  bytes.append(name)
      .append(": ")
      .append(ReplaceAll(text, "\n", name == "data" ? "\ndata: " : " "))
      .append("\n");
}

}  // namespace

std::vector<std::string_view> SplitEvents(const Headers& headers, std::string_view bytes) {
  return SplitAfter(bytes, MediaType(headers) == "text/event-stream");
}

std::optional<Tree> ParseEvents(std::string_view bytes) {
  if (!IsUtf8(bytes)) return std::nullopt;
  std::vector<Tree> events;
  for (const std::string_view part : SplitAfter(bytes, true)) {
    std::optional<Tree> event = ParseEvent(part);
    if (!event) return std::nullopt;
    if (event->size() > 0) events.push_back(*std::move(event));
  }
  const auto markers = std::find_if_not(events.rbegin(), events.rend(), IsMarker).base();
  Tree end = Tree::Array({std::make_move_iterator(markers), std::make_move_iterator(events.end())});
  events.erase(markers, events.end());
  return Tree::Object({{"items", Tree::Array(std::move(events))}, {"end", std::move(end)}});
}

std::string FormatEvents(const Tree& events) {
  std::string bytes;
  for (const char* list : {"items", "end"}) {
    for (const Tree& event : events[list].items()) {
      Tree data = Tree::Object();
      for (std::size_t i = 0; i < event.keys().size(); ++i) {
        const std::string& key = event.keys()[i];
        const Tree& value = event.items()[i];
        key.starts_with('#')
            ? AppendField(key == "#comment" ? "" : key.substr(1),
                          value.is_container() ? ToJson(value) : value.text(), bytes)
            : data.Add(key, value);
      }
      if (data.size() > 0) AppendField("data", ToJson(data), bytes);
      bytes += '\n';
    }
  }
  return bytes;
}

std::optional<Tree> ParseJsonLines(std::string_view bytes) {
  Tree lines = Tree::Array();
  for (const std::string_view part : SplitAfter(bytes, false)) {
    if (Trim(part).empty()) continue;
    std::optional<Tree> line = ParseJson(part);
    if (!line) return std::nullopt;
    lines.Push(*std::move(line));
  }
  return lines;
}

std::string FormatJsonLines(const Tree& lines) {
  std::string bytes;
  for (const Tree& line : lines.items()) bytes += ToJson(line) + "\n";
  return bytes;
}

}  // namespace tracelore
