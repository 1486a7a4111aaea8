#include "net/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <mutex>

#include "net/certificate_authority.h"

namespace tracelore {
namespace {

using Context = Owned<SSL_CTX, SSL_CTX_free>;
using Warn = std::function<void(const std::string&)>;

// Stands between a channel and its listener, and gives the library the bytes of both.
class TlsChannel final : public Channel, public Channel::Listener {
 public:
  TlsChannel(std::shared_ptr<Channel> outer, SSL_CTX* context, Warn refused)
      : outer_(std::move(outer)), ssl_(SSL_new(context)), refused_(std::move(refused)) {
    SSL_set_bio(ssl(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  }

  SSL* ssl() { return ssl_.get(); }

  void Listen(std::shared_ptr<Channel::Listener> listener) override {
    listener_ = std::move(listener);
  }
  void SetReading(bool reads) override { outer_->SetReading(reads); }
  void SetDeadline(Duration from_now) override { outer_->SetDeadline(from_now); }
  std::size_t unsent() const override { return outer_->unsent() + early_.size(); }
  void Reset() override { outer_->Reset(); }

  void Send(std::string_view bytes) override {
    if (is_closed_ || bytes.empty()) return;
    if (SSL_is_init_finished(ssl()) == 0) {
      early_ += bytes;
      return;
    }
    std::size_t all = 0;
    SSL_write_ex(ssl(), bytes.data(), bytes.size(), &all);
    Flush();
  }

  void Close() override {
    if (std::exchange(is_closed_, true)) return;
    SSL_shutdown(ssl());
    Flush();
    outer_->Close();
  }

  void OnBytes(std::string_view bytes) override {
    ERR_clear_error();
    BIO_write(SSL_get_rbio(ssl()), bytes.data(), static_cast<int>(bytes.size()));
    std::string plain;
    std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> record;
    for (std::size_t size = 0; SSL_read_ex(ssl(), record.data(), record.size(), &size) == 1;)
      plain.append(record.data(), size);
    const int state = SSL_get_error(ssl(), 0);
    const std::string failure =
        state == SSL_ERROR_WANT_READ || state == SSL_ERROR_ZERO_RETURN ? "" : Failure();
    Flush();
    if (!early_.empty() && SSL_is_init_finished(ssl()) != 0) {
      Send(std::exchange(early_, {}));
      OnDrained();
    }
    if (!plain.empty() && !is_closed_) std::shared_ptr(listener_)->OnBytes(plain);
    if (!failure.empty() && refused_) refused_(failure);
    if (state != SSL_ERROR_WANT_READ) OnEnd(failure);
  }

  void OnEnd(const std::string& failure) override {
    if (!is_closed_ && (!std::exchange(has_ended_, true) || !failure.empty()))
      std::shared_ptr(listener_)->OnEnd(failure);
  }
  void OnDeadline() override { std::shared_ptr(listener_)->OnDeadline(); }
  void OnDrained() override { std::shared_ptr(listener_)->OnDrained(); }

  void Flush() {
    char* bytes = nullptr;
    const auto size = static_cast<std::size_t>(BIO_get_mem_data(SSL_get_wbio(ssl()), &bytes));
    outer_->Send({bytes, size});
    static_cast<void>(BIO_reset(SSL_get_wbio(ssl())));
  }

  // The listener holds this channel in turn, so it must go when the outer channel lets go.
  static std::shared_ptr<Channel::Listener> Lease(const std::shared_ptr<TlsChannel>& channel) {
    return {channel.get(),
            [channel](Channel::Listener* /*same*/) { channel->listener_ = nullptr; }};
  }

 private:
  std::string Failure() {
    const auto verdict = SSL_get_verify_result(ssl());
    if (verdict == X509_V_OK) return "TLS: " + OpenSslFailure();
    return fmt::format("its certificate cannot be verified: {}",
                       X509_verify_cert_error_string(verdict));
  }

  std::shared_ptr<Channel> outer_;
  Owned<SSL, SSL_free> ssl_;
  Warn refused_;
  std::shared_ptr<Channel::Listener> listener_;
  std::string early_;  // Waits for the handshake.
  bool is_closed_ = false;
  bool has_ended_ = false;
};

int ChooseProtocol(SSL* /*ssl*/, const unsigned char** chosen, unsigned char* size,
                   const unsigned char* offered, unsigned offered_size, void* /*data*/) {
  static constexpr std::string_view kOurs = "\x02h2\x08http/1.1";
  const int result = SSL_select_next_proto(const_cast<unsigned char**>(chosen), size,
                                           reinterpret_cast<const unsigned char*>(kOurs.data()),
                                           kOurs.size(), offered, offered_size);
  return result == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

class OpenSslServer final : public TlsServer {
 public:
  OpenSslServer(TlsServerOptions options, Warn warn)
      : options_(std::move(options)), warn_(std::move(warn)) {}

  Status UseCertificate() {
    if (options_.certificate.empty()) return OkStatus();
    const std::string& key = options_.key.empty() ? options_.certificate : options_.key;
    if (SSL_CTX_use_certificate_chain_file(context(), options_.certificate.c_str()) != 1)
      return BadInput(options_.certificate,
                      "cannot be read as a certificate (" + OpenSslFailure() + ")",
                      "give a PEM file");
    if (SSL_CTX_use_PrivateKey_file(context(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context()) != 1)
      return BadInput(key, "this is not the certificate's key (" + OpenSslFailure() + ")",
                      "give its PEM file with --key");
    return OkStatus();
  }

  StatusOr<std::string> AuthorityFile() override {
    const std::lock_guard lock(mutex_);
    RETURN_IF_ERROR(OpenAuthority());
    return authority_->certificate_file();
  }

  void Accept(const std::shared_ptr<Channel>& channel, const std::string& host,
              std::string_view start,
              const std::function<void(const std::shared_ptr<Channel>&)>& serve) override {
    const auto tls =
        std::make_shared<TlsChannel>(channel, context(), [this](const std::string& cause) {
          if (options_.certificate.empty() && Contains(cause, "alert"))
            warn_(fmt::format("a client gave up ({}); make it trust {}/ca.pem", cause,
                              options_.authority_folder));
        });
    SSL_set_accept_state(tls->ssl());
    if (!host.empty()) {
      Certify(tls->ssl(), host);
    } else if (options_.certificate.empty()) {
      SSL_set_cert_cb(
          tls->ssl(),
          [](SSL* ssl, void* self) {
            const char* name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
            return static_cast<OpenSslServer*>(self)->Certify(ssl,
                                                              name != nullptr ? name : "localhost");
          },
          this);
    }
    const std::shared_ptr<Channel::Listener> lease = TlsChannel::Lease(tls);
    channel->Listen(lease);
    serve(tls);
    tls->OnBytes(start);
  }

 private:
  // Made when first needed, since that takes time and memory.
  SSL_CTX* context() {
    std::call_once(prepared_, [&] {
      context_.reset(SSL_CTX_new(TLS_server_method()));
      SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
      SSL_CTX_set_alpn_select_cb(context_.get(), ChooseProtocol, nullptr);
    });
    return context_.get();
  }

  Status OpenAuthority() {
    if (authority_) return OkStatus();
    ASSIGN_OR_RETURN(authority_, CertificateAuthority::Open(options_.authority_folder));
    return OkStatus();
  }

  int Certify(SSL* ssl, const std::string& host) {
    const std::lock_guard lock(mutex_);
    if (const Status opened = OpenAuthority(); !opened.ok()) {
      warn_(std::string(opened.message()));
      return 0;
    }
    SSL_certs_clear(ssl);
    return SSL_use_cert_and_key(ssl, authority_->CertificateFor(host), authority_->host_key(),
                                nullptr, 1);
  }

  TlsServerOptions options_;
  Warn warn_;
  std::once_flag prepared_;
  Context context_;
  std::mutex mutex_;
  std::optional<CertificateAuthority> authority_;
};

class OpenSslClient final : public TlsClient {
 public:
  SSL_CTX* context() {
    std::call_once(prepared_, [&] {
      context_.reset(SSL_CTX_new(TLS_client_method()));
      SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
      SSL_CTX_set_verify(context_.get(), SSL_VERIFY_PEER, nullptr);
      SSL_CTX_set_default_verify_paths(context_.get());
    });
    return context_.get();
  }

  std::shared_ptr<Channel> Connect(const std::shared_ptr<Channel>& channel, const std::string& host,
                                   bool is_http2) override {
    const auto tls = std::make_shared<TlsChannel>(channel, context(), nullptr);
    constexpr std::array<unsigned char, 3> kHttp2 = {2, 'h', '2'};
    if (is_http2) SSL_set_alpn_protos(tls->ssl(), kHttp2.data(), kHttp2.size());
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls->ssl()), host.c_str()) != 1) {
      SSL_set1_host(tls->ssl(), host.c_str());
      SSL_set_tlsext_host_name(tls->ssl(), host.c_str());
    }
    channel->Listen(TlsChannel::Lease(tls));
    SSL_connect(tls->ssl());
    tls->Flush();
    return tls;
  }

 private:
  std::once_flag prepared_;
  Context context_;
};

}  // namespace

StatusOr<std::shared_ptr<TlsServer>> TlsServer::Create(TlsServerOptions options, Warn warn) {
  auto server = std::make_shared<OpenSslServer>(std::move(options), std::move(warn));
  RETURN_IF_ERROR(server->UseCertificate());
  return server;
}

StatusOr<std::shared_ptr<TlsClient>> TlsClient::Create(const std::string& also_trusted) {
  auto client = std::make_shared<OpenSslClient>();
  if (also_trusted.empty() ||
      SSL_CTX_load_verify_file(client->context(), also_trusted.c_str()) == 1)
    return client;
  return BadInput(also_trusted, "cannot be read as certificates (" + OpenSslFailure() + ")",
                  "give a PEM file");
}

}  // namespace tracelore
