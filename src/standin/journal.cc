#include "standin/journal.h"

#include <algorithm>
#include <set>

#include "traffic/control.h"

namespace tracelore {
namespace {

constexpr std::size_t kMaxSessionsWithLosses = 10'000;

// A head holds no NUL, so that ends each part. An empty name ends the headers.
void Unpack(std::string_view packed, Journal::Event& event, bool is_whole) {
  const auto next = [&] {
    std::string part(packed.substr(0, packed.find('\0')));
    packed.remove_prefix(std::min(packed.size(), part.size() + 1));
    return part;
  };
  const Envelope envelope{next() == "s", next(), next()};
  const std::string prefix = next();
  event.request = {next(), next()};
  if (!is_whole) return;
  for (std::string name = next(); !name.empty(); name = next())
    event.request.headers.push_back({name, next()});
  event.request.body = packed;
  event.base = BaseUrl(event.request, envelope, {.prefix = prefix});
  event.client = envelope.client;
}

}  // namespace

void Pack(const Request& request, const Envelope& envelope, std::string_view prefix,
          std::string& packed) {
  const auto add = [&](std::string_view part) { packed.append(part).push_back('\0'); };
  packed.clear();
  add(envelope.is_encrypted ? "s" : "");
  add(envelope.proxied_origin);
  add(envelope.client);
  add(prefix);
  add(request.method);
  add(request.target);
  for (const auto& [name, value] : request.headers) {
    add(name);
    add(value);
  }
  add("");
  packed += request.body;
}

void Journal::Add(std::string_view session, std::string_view packed, Time time,
                  std::shared_ptr<const Verdict> verdict, Duration delay) {
  if (is_off()) return;
  const Response& response = verdict->response;
  const std::size_t bytes = sizeof(Entry) + packed.size() + response.body.size() +
                            2 * sizeof(Field) * response.headers.size();
  Entry entry{0, std::string(session), time, std::string(packed), std::move(verdict), bytes};
  entry.delay = delay;
  const std::lock_guard lock(mutex_);
  entry.number = ++added_;
  bytes_ += bytes;
  entries_.push_back(std::move(entry));
  while (entries_.size() > max_entries_ || (bytes_ > max_bytes_ && entries_.size() > 1)) {
    if (dropped_.size() >= kMaxSessionsWithLosses) dropped_.erase(std::prev(dropped_.end()));
    ++dropped_[entries_.front().session];
    bytes_ -= entries_.front().bytes;
    entries_.pop_front();
  }
}

std::vector<Journal::Event> Journal::Events(std::optional<std::string_view> session,
                                            bool are_whole) const {
  std::vector<Event> events;
  const std::lock_guard lock(mutex_);
  events.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    if (session && entry.session != *session) continue;
    Unpack(entry.packed,
           events.emplace_back(Event{entry.number,
                                     entry.session,
                                     entry.time,
                                     {},
                                     {},
                                     {},
                                     entry.verdict,
                                     entry.correction,
                                     entry.delay}),
           are_whole);
  }
  return events;
}

std::optional<Journal::Event> Journal::Find(std::uint64_t number) const {
  const std::lock_guard lock(mutex_);
  const auto entry = std::ranges::lower_bound(entries_, number, {}, &Entry::number);
  if (entry == entries_.end() || entry->number != number) return std::nullopt;
  Event event{number, entry->session, entry->time,       {},          {},
              {},     entry->verdict, entry->correction, entry->delay};
  Unpack(entry->packed, event, true);
  return event;
}

std::size_t Journal::Dropped(std::optional<std::string_view> session) const {
  const std::lock_guard lock(mutex_);
  std::size_t total = 0;
  for (const auto& [name, count] : dropped_) total += !session || name == *session ? count : 0;
  return total;
}

void Journal::RemoveIf(const std::function<bool(const Entry&)>& goes) {
  for (const Entry& entry : entries_) bytes_ -= goes(entry) ? entry.bytes : 0;
  std::erase_if(entries_, goes);
}

void Journal::Clear(std::optional<std::string_view> session) {
  const std::lock_guard lock(mutex_);
  RemoveIf([&](const Entry& entry) { return !session || entry.session == *session; });
  std::erase_if(dropped_, [&](const auto& loss) { return !session || loss.first == *session; });
}

void Journal::Correct(std::uint64_t number, Response right) {
  const std::lock_guard lock(mutex_);
  const auto entry = std::ranges::find(entries_, number, &Entry::number);
  if (entry != entries_.end()) entry->correction = std::make_shared<Response>(std::move(right));
}

void Journal::Remove(const std::vector<Event>& events) {
  std::set<std::uint64_t> numbers;
  for (const Event& event : events) numbers.insert(event.number);
  const std::lock_guard lock(mutex_);
  RemoveIf([&](const Entry& entry) { return numbers.contains(entry.number); });
}

}  // namespace tracelore
