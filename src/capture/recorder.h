#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/limits.h"
#include "base/url.h"
#include "capture/archive.h"
#include "capture/callback_relay.h"
#include "capture/schema_source.h"
#include "capture/session_splitter.h"
#include "net/upstream.h"
#include "traffic/control.h"

namespace tracelore {

struct RecorderOptions {
  // The URL that requests to the recorder itself go to. If empty, it is only a forward proxy.
  std::string upstream;
  UpstreamOptions client;
  ArchiveOptions archive;  // Without a path, nothing is kept.
  SplitOptions split;
  std::vector<std::string> only_hosts;  // If there are any, other hosts are passed but not kept.
  // A longer body is passed whole and not kept. Each open exchange may take this much memory twice.
  std::size_t max_kept_bytes = limits::kMaxBodyBytes;
  std::vector<std::string> schemas;  // Files and folders, as for rpc::ReadSchema().
  bool takes_webhooks = true;
  std::string webhook_url;  // How a service that is not on loopback reaches the recorder.
  AdminAccess access;
  Headers added_headers;                         // To each answer.
  std::function<void(const std::string&)> warn;  // From any thread.
};

// Passes requests to the real service, and keeps each exchange before its last byte goes out.
// Thread-safe. It must outlive the server that calls it.
class Recorder {
 public:
  static StatusOr<std::unique_ptr<Recorder>> Create(RecorderOptions options);

  // `other` is the URL of a service to ask in place of the usual one.
  void Handle(Incoming& incoming, const Responder& reply, const std::string& other = "");
  // From now on, it can take webhooks.
  void ListensAt(const std::string& url);
  StatusOr<Archive::Summary> Close();

 private:
  class Passage;

  Recorder(RecorderOptions options, rpc::Schema schema)
      : options_(std::move(options)), splitter_(options_.split), schemas_(std::move(schema)) {}
  void Pass(Loop& loop, const std::string& origin, const std::string& session,
            const std::shared_ptr<Passage>& passage, Request request, BodyStream body,
            const Responder& reply);
  Response Administer(const Request& request, const std::string& session);

  RecorderOptions options_;
  SessionSplitter splitter_;
  SchemaSource schemas_;
  CallbackRelay relay_;
  std::unique_ptr<Upstream> upstream_;
  std::unique_ptr<Archive> archive_;
};

}  // namespace tracelore
