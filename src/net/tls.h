#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/status.h"
#include "net/channel.h"

namespace tracelore {

struct TlsServerOptions {
  // Holds the certificate authority, which is made when first needed.
  std::string authority_folder;
  // PEM files that stand in for the authority where a client calls the server itself.
  std::string certificate;
  std::string key;
};

// Thread-safe.
class TlsServer {
 public:
  // `warn` hears, from any thread, why a client could not connect.
  static StatusOr<std::shared_ptr<TlsServer>> Create(TlsServerOptions options,
                                                     std::function<void(const std::string&)> warn);
  virtual ~TlsServer() = default;

  // The path of the authority's certificate, which clients must trust.
  virtual StatusOr<std::string> AuthorityFile() = 0;

  // Gives `serve` the decrypted channel, and then takes the bytes in `start`. `host` is whom the
  // client expects through a proxy, or empty.
  virtual void Accept(const std::shared_ptr<Channel>& channel, const std::string& host,
                      std::string_view start,
                      const std::function<void(const std::shared_ptr<Channel>&)>& serve) = 0;
};

// Verifies each server's certificate and name. Thread-safe.
class TlsClient {
 public:
  // Trusts the system's authorities, and those in the PEM file `also_trusted` unless that is empty.
  static StatusOr<std::shared_ptr<TlsClient>> Create(const std::string& also_trusted);
  virtual ~TlsClient() = default;

  virtual std::shared_ptr<Channel> Connect(const std::shared_ptr<Channel>& channel,
                                           const std::string& host, bool is_http2) = 0;
};

}  // namespace tracelore
