#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/http.h"
#include "state/examples/looks.h"
#include "state/examples/trees.h"
#include "traffic/message/xml.h"
#include "virtualize/operations/verbs.h"

namespace tracelore::state::examples {

// Stands for a key in a route.
constexpr std::string_view kAnyKey = "*";

// An operation as examples see it. A request for one that was never recorded has a route too.
struct Route {
  std::string name;
  std::optional<std::size_t> operation;  // In the model's order.
  std::string method;
  std::vector<std::string> steps;  // Of the path.
  Intent intent = Intent::kUnclear;
  bool reads = false;
  // Its name says what it does, and its parameters to which record.
  std::string subject;  // The last noun of its name.
  bool is_procedure = false;
  bool signs_in = false;
  Hash hash = 0;

  bool ends_in_key() const { return !steps.empty() && steps.back() == kAnyKey; }
  // The last step that is no key.
  std::string_view collection() const;
};

// One scalar of a message.
struct Datum {
  enum class Part : std::uint8_t { kPath, kQuery, kHeader, kBody };

  Part part = Part::kBody;
  bool is_in_array = false;
  bool is_per_call = false;
  bool is_in_key = false;  // It stands somewhere below a member that is named "key".
  Hash place = 0;
  Hash field = 0;  // The place without the positions in arrays.
  std::string_view name;
  const Tree* value = nullptr;

  const std::string& text() const { return value->text(); }
};

// What requests and responses have in common. Its data point into it, so it cannot be copied.
struct Message {
  Message() = default;
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;

  // Null if it has nothing there.
  const Datum* At(Hash place) const;

  Tree headers;  // By names in lower case.
  std::string format;
  Tree body;
  std::vector<Datum> data;  // Sorted by place.
};

struct Asked : Message {
  std::shared_ptr<const Route> route;
  Tree path;  // An array with an item for each of the route's steps.
  Tree query;
  Tree raw;                      // The bytes of the body.
  const Tree* fields = nullptr;  // The body without its envelope.
  std::string copied;            // The address whose body it asks to copy; empty if none.
  bool reads = false;
  bool omits_defaults = false;  // In protobuf, a member that is left out is zero or empty.
  Time time;
  Time clients_time;
};

struct Answered : Message {
  int status = 0;
  bool failed = false;
};

// `tree` is as RequestTree() gives it. `members` are those that the records at this route have; a
// body with one of them is no envelope.
std::shared_ptr<const Asked> ReadAsked(const Request& request, Tree tree,
                                       std::shared_ptr<const Route> route,
                                       const std::vector<std::string>& path,
                                       const std::vector<std::string>& members, Time time);
std::shared_ptr<const Answered> ReadAnswered(const Response& response,
                                             const RepeatedElements& repeated);

// The stretches of a header or a link that could be values of their own.
std::vector<std::string_view> PartsOf(std::string_view text);

// The stretches between the marks of JSON, XML, CSV and forms, in a body that is read as text.
std::vector<std::string_view> Stretches(std::string_view text);

}  // namespace tracelore::state::examples
