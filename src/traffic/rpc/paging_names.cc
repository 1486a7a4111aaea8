#include <algorithm>

#include "base/text.h"
#include "traffic/rpc/layout.h"

namespace tracelore::rpc {
namespace {

using CallSamples = std::vector<const Sample*>;

// The key of the answer's list of messages. Empty if it has none.
std::string ListIn(const Layout& answer) {
  for (const auto& [key, field] : answer.fields) {
    if (field.is_list && !field.fields.empty()) return key;
  }
  return "";
}

std::int64_t LengthOf(const Tree& list) {
  return list.is_array() ? std::ssize(list.items()) : list.absent() ? 0 : 1;
}

void NameOfMethod(const CallSamples& calls) {
  Layout& request = *calls.front()->request_layout;
  Layout& response = *calls.front()->response_layout;
  const std::string list = ListIn(response);
  const auto length = [&](const Sample* call) {
    return LengthOf(response.is_list ? call->response : call->response[list]);
  };
  if (!response.is_list && list.empty()) return;
  bool has_pages = false;
  for (auto& [asked, token] : request.fields) {
    for (auto& [given, next] : response.fields) {
      const auto follows = [&, &sent = asked, &got = given](const Sample* one,
                                                            const Sample* other) {
        return one->response[got].is_string() && one->response[got] == other->request[sent] &&
               one->request[sent] != other->request[sent];
      };
      if (std::ranges::adjacent_find(calls, follows) == calls.end()) continue;
      std::tie(token.name, next.name, has_pages) =
          std::tuple("page_token", "next_page_token", true);
    }
  }
  for (auto& [key, field] : request.fields) {
    const auto size = [&, &own = key](const Sample* call) {
      return ParseInteger(call->request[own].text());
    };
    // A list that is as long as an enumeration's number by chance has no next page.
    if (field.is_number && has_pages &&
        std::ranges::all_of(calls,
                            [&](const Sample* call) {
                              return size(call).value_or(length(call)) >= length(call);
                            }) &&
        std::ranges::any_of(calls,
                            [&](const Sample* call) { return size(call) == length(call); })) {
      field.name = "page_size";
      break;
    }
  }
  for (auto& [key, field] : response.fields) {
    const auto counts = [&, &own = key](const Sample* call) {
      const std::int64_t total = ParseInteger(call->response[own].text()).value_or(0);
      return has_pages ? total >= length(call) : total == length(call);
    };
    if (!response.is_list && field.is_number && std::ranges::all_of(calls, counts) &&
        response.fields.size() <= 3 && !Contains(field.name, "id") && field.name != "time") {
      field.name = "total";
      break;
    }
  }
}

}  // namespace

void NamePagingFields(const std::vector<Sample>& samples) {
  std::map<std::string, CallSamples> methods;
  for (const Sample& sample : samples) {
    if (!sample.response.absent()) methods[sample.method].push_back(&sample);
  }
  for (const auto& [method, calls] : methods) NameOfMethod(calls);
}

}  // namespace tracelore::rpc
