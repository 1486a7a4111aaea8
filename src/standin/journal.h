#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "standin/explanations.h"
#include "standin/protocols/conversation.h"
#include "standin/stubs/stub.h"
#include "virtualize/model.h"

namespace tracelore {

// All that an answer may depend on, as one text. Replaces what `packed` held.
void Pack(const Request& request, const Envelope& envelope, std::string_view prefix,
          std::string& packed);

// An answer, with what it rests on. Never changed, so that requests can share it.
struct Verdict {
  Response response;
  Basis basis = Basis::kUnknown;
  bool is_passed_on = false;  // The real service answers in its place.
  std::shared_ptr<const Stub> stub;
  const Latency* latency = nullptr;
  std::string_view operation;  // Points into the model.
  Explanations::Handle explanation;
  Fault fault = Fault::kNone;          // An injected one, which takes the place of the response.
  bool is_stream = false;              // Its body goes out event by event.
  std::vector<const Script*> scripts;  // Of the conversation that the response opens.
};

// The latest requests of all sessions. Thread-safe.
class Journal {
 public:
  struct Event {
    std::uint64_t number = 0;
    std::string session;
    Time time;
    Request request;
    std::string base;
    std::string client;
    std::shared_ptr<const Verdict> verdict;
    std::shared_ptr<const Response> correction;  // Null unless it was repaired.
    Duration delay{};                            // For which the answer was held back.
  };

  Journal(std::size_t max_entries, std::size_t max_bytes)
      : max_entries_(max_entries), max_bytes_(max_bytes) {}

  bool is_off() const { return max_entries_ == 0; }
  void Add(std::string_view session, std::string_view packed, Time time,
           std::shared_ptr<const Verdict> verdict, Duration delay);

  // These take a session's name, or nothing for all sessions.
  // The oldest first. Unless they are whole, requests have only a method and a target.
  std::vector<Event> Events(std::optional<std::string_view> session, bool are_whole = true) const;
  std::optional<Event> Find(std::uint64_t number) const;
  // How many requests did not fit since the last clearing.
  std::size_t Dropped(std::optional<std::string_view> session) const;
  void Clear(std::optional<std::string_view> session);

  // Notes the answer that the request should have had.
  void Correct(std::uint64_t number, Response right);
  void Remove(const std::vector<Event>& events);

 private:
  struct Entry {
    std::uint64_t number = 0;
    std::string session;
    Time time;
    std::string packed;
    std::shared_ptr<const Verdict> verdict;
    std::size_t bytes = 0;
    std::shared_ptr<const Response> correction;
    Duration delay{};
  };

  void RemoveIf(const std::function<bool(const Entry&)>& goes);

  std::size_t max_entries_;
  std::size_t max_bytes_;
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::size_t bytes_ = 0;
  std::uint64_t added_ = 0;
  std::map<std::string, std::size_t, std::less<>> dropped_;
};

}  // namespace tracelore
