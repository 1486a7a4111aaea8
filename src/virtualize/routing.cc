#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/mix.h"
#include "base/text.h"
#include "base/url.h"
#include "virtualize/services.h"
#include "virtualize/translation.h"
#include "virtualize/unknown_request.h"

namespace tracelore {
namespace {

struct Address {
  std::size_t service = 0;
  std::string origin;
  std::string authority;
  std::string mount;  // The path below which the service lay.
};

struct Directory {
  std::vector<HostedModel> services;
  std::vector<Address> addresses;

  // By host and port, or else by a host name that only one service has.
  const Address* Find(std::string_view authority) const {
    const Address* by_name = nullptr;
    bool is_ambiguous = false;
    for (const Address& address : addresses) {
      if (IsNamed(authority, address.authority)) return &address;
      const std::string_view host = HostOf(address.authority);
      if (!IsNamed(HostOf(authority), host) || IsLoopback(host)) continue;
      is_ambiguous |= by_name != nullptr && by_name->service != address.service;
      by_name = &address;
    }
    return is_ambiguous ? nullptr : by_name;
  }

  // A service recorded on this machine may go by any name in a test.
  bool AnswersAnyHost() const {
    return std::ranges::all_of(
        addresses, [](const Address& address) { return IsLoopback(HostOf(address.authority)); });
  }
};

class RoutedSession final : public ModelSession {
 public:
  RoutedSession(const Directory& directory, std::uint64_t seed)
      : directory_(directory), seed_(seed), parts_(directory.services.size()) {}

  Answer Respond(const Call& call) override {
    const std::string_view path = call.request.path();
    if (path.starts_with(kHostPrefix)) {
      const std::string_view prefix = path.substr(0, path.find('/', kHostPrefix.size()));
      const Address* address = directory_.Find(PercentDecode(prefix.substr(kHostPrefix.size())));
      return address != nullptr ? Ask(address->service, call, prefix) : NoSuchHost(call);
    }
    if (const Address* address =
            directory_.Find(FindHeader(call.request.headers, "host").value_or(""))) {
      const bool has_mount = (std::string(path) + "/").starts_with(address->mount + "/");
      return Ask(address->service, call, has_mount ? address->mount : "");
    }
    if (parts_.empty() || (call.is_proxied && !directory_.AnswersAnyHost()))
      return NoSuchHost(call);
    // A service that has the operation comes before one that could borrow it.
    Call exact = call;
    exact.may_borrow = false;
    for (std::size_t service = 0; parts_.size() > 1 && service < parts_.size(); ++service) {
      if (Answer answer = Ask(service, exact, ""); answer.basis != Basis::kUnknown) return answer;
    }
    Answer first = Ask(0, call, "");
    for (std::size_t other = 1; first.basis == Basis::kUnknown && other < parts_.size(); ++other) {
      Answer answer = Ask(other, call, "");
      if (answer.basis != Basis::kUnknown) return answer;
      if (first.own_record.empty()) first.own_record = answer.own_record;
    }
    return first;
  }

  std::unique_ptr<ModelSession> Clone() const override {
    auto clone = std::make_unique<RoutedSession>(directory_, seed_);
    clone->recording_ = recording_;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i]) clone->parts_[i] = parts_[i]->Clone();
    }
    return clone;
  }

  void Select(std::string_view recording) override { recording_ = recording; }

  void Settle() override {
    for (const std::unique_ptr<ModelSession>& part : parts_) {
      if (part) part->Settle();
    }
  }

  void VisitRecords(const RecordVisitor& visit) const override {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const auto host = std::ranges::find(directory_.addresses, i, &Address::service);
      const RecordVisitor with_host = [&](std::string_view kind, const auto& read) {
        visit(kind, [&] {
          StoredRecord record = read();
          if (parts_.size() > 1 && host != directory_.addresses.end() && !record.address.empty())
            record.address.insert(0, std::string(kHostPrefix) + host->authority);
          return record;
        });
      };
      parts_[i] ? parts_[i]->VisitRecords(with_host)
                : directory_.services[i].model->Open(seed_)->VisitRecords(with_host);
    }
  }

 private:
  Answer NoSuchHost(const Call& call) const {
    std::vector<std::string> hosts;
    hosts.reserve(directory_.addresses.size());
    for (const Address& address : directory_.addresses) hosts.push_back(address.authority);
    return AnswerUnknown(
        call.request,
        parts_.empty() ? "nothing was recorded, and no stub matches" : "no such host was recorded",
        hosts);
  }

  // `prefix` is the start of the path, which belongs to the service's address.
  Answer Ask(std::size_t service, const Call& call, std::string_view prefix) {
    std::unique_ptr<ModelSession>& part = parts_[service];
    if (!part) {
      // With one seed, the services would make up the same ids.
      part = directory_.services[service].model->Open(seed_ + (service == 0 ? 0 : Mix(service)));
      if (!recording_.empty()) part->Select(recording_);
    }
    if (parts_.size() == 1 && prefix.empty()) return part->Respond(call);

    Request request = call.request;
    request.target.erase(0, prefix.size());
    if (!request.target.starts_with('/')) request.target.insert(0, "/");
    const std::string root = BaseOf(call);
    const auto for_each_link = [&](const auto& visit) {
      for (const Address& address : directory_.addresses) {
        if (address.service != service && !call.is_proxied)
          visit(address.origin, fmt::format("{}{}{}", root, kHostPrefix, address.authority));
      }
    };
    for_each_link(
        [&](const std::string& real, const std::string& ours) { Relink(request, ours, real); });
    const std::string base = root + std::string(prefix);
    Call inner = call.With(request);
    inner.base = base;
    Answer answer = part->Respond(inner);
    for_each_link([&](const std::string& real, const std::string& ours) {
      Relink(answer.response, real, ours);
    });
    return answer;
  }

  const Directory& directory_;
  std::uint64_t seed_;
  std::string recording_;
  std::vector<std::unique_ptr<ModelSession>> parts_;  // Null until a service is first called.
};

class RoutedModel final : public Model {
 public:
  explicit RoutedModel(std::vector<HostedModel> services) : directory_{std::move(services)} {
    for (std::size_t i = 0; i < directory_.services.size(); ++i) {
      for (const std::string& origin : directory_.services[i].origins) {
        const Url url = SplitUrl(origin);
        if (!url.authority.empty())
          directory_.addresses.push_back(
              {i, origin, url.authority, url.target == "/" ? "" : url.target});
      }
    }
  }

  std::unique_ptr<ModelSession> Open(std::uint64_t seed) const override {
    return std::make_unique<RoutedSession>(directory_, seed);
  }

  std::vector<std::string> Recordings() const override {
    std::set<std::string> names;
    for (const HostedModel& service : directory_.services) {
      for (std::string& name : service.model->Recordings()) names.insert(std::move(name));
    }
    return {names.begin(), names.end()};
  }

 private:
  Directory directory_;
};

}  // namespace

std::unique_ptr<Model> Routed(std::vector<HostedModel> services) {
  return std::make_unique<RoutedModel>(std::move(services));
}

}  // namespace tracelore
