#include "traffic/callback_urls.h"

#include <re2/re2.h>

#include <algorithm>
#include "traffic/message/message.h"

namespace tracelore {

std::vector<Field> FindCallbackUrls(const Request& request) {
  static const RE2 url(R"((?i)https?://[\w.:\[\]-]+([/?][!-"$-~]*)?)");
  static const RE2 hook("(?i)call_?back|hook|notif|post_?back|subscri|push");
  static const RE2 address("(?i)ur[li]|endpoint|target|address");
  // A browser is sent to these, and a service compares them with those that it knows.
  static const RE2 login("(?i)oauth|oidc|saml|authoriz|redirect|return|log_?in");
  std::vector<Field> found;
  const auto may_hold = [](std::string_view text) { return Contains(text, "http"); };
  if (IsSafeMethod(request.method) || RE2::PartialMatch(request.path(), login) ||
      (!may_hold(request.body) && !may_hold(request.target) &&
       std::ranges::none_of(request.headers, may_hold, &Field::value)))
    return found;
  const bool is_about_hooks = RE2::PartialMatch(request.path(), hook);
  ForEachLeaf(RequestTree(request, {}), "", [&](const std::string& place, const Tree& leaf) {
    if (RE2::FullMatch(leaf.text(), url) && !RE2::PartialMatch(place, login) &&
        (RE2::PartialMatch(place, hook) ||
         (is_about_hooks && RE2::PartialMatch(LastName(place), address))))
      found.push_back({place, leaf.text()});
  });
  return found;
}

}  // namespace tracelore
