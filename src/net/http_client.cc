#include "net/http_client.h"

#include <fmt/core.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/limits.h"

namespace tracelore {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

Status Unreachable(std::string_view authority, const boost::system::system_error& failure) {
  return BadInput(authority, fmt::format("no answer ({})", failure.code().message()),
                  "check that the service is running");
}

class AsioClient final : public HttpClient {
 public:
  AsioClient(const std::string& host, std::uint16_t port)
      : authority_(fmt::format("{}:{}", host, port)) {
    asio::connect(socket_, asio::ip::tcp::resolver(loop_).resolve(host, std::to_string(port)));
    socket_.set_option(asio::ip::tcp::no_delay(true));
  }

  StatusOr<Response> Send(const Request& request) override {
    http::request<http::string_body> message;
    message.method_string(request.method);
    message.target(request.target);
    for (const auto& [name, value] : request.headers) {
      if (!IsTransferHeader(name)) message.insert(name, value);
    }
    message.set(http::field::host, authority_);
    message.body() = request.body;
    message.prepare_payload();

    http::response_parser<http::string_body> parser;
    parser.body_limit(limits::kMaxDocumentBytes);
    parser.skip(request.method == "HEAD");
    try {
      http::write(socket_, message);
      http::read(socket_, buffer_, parser);
    } catch (const boost::system::system_error& failure) {
      return Unreachable(authority_, failure);
    }
    Response response{.status = static_cast<int>(parser.get().result_int()),
                      .body = std::move(parser.get().body())};
    for (const auto& header : parser.get()) {
      response.headers.push_back({std::string(header.name_string()), std::string(header.value())});
    }
    return response;
  }

 private:
  std::string authority_;
  asio::io_context loop_;
  asio::ip::tcp::socket socket_{loop_};
  boost::beast::flat_buffer buffer_;
};

}  // namespace

StatusOr<std::unique_ptr<HttpClient>> HttpClient::Connect(const std::string& host,
                                                          std::uint16_t port) {
  try {
    return std::make_unique<AsioClient>(host, port);
  } catch (const boost::system::system_error& failure) {
    return Unreachable(fmt::format("{}:{}", host, port), failure);
  }
}

}  // namespace tracelore
