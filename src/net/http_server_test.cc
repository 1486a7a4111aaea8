#include "net/http_server.h"

#include <gmock/gmock.h>

#include <thread>

#include "net/http_client.h"

namespace tracelore {
namespace {

class Loopback : public testing::Test {
 protected:
  void Serve(Handler handler, const ConnectionLimits& limits = {}) {
    server_ = HttpServer::Start({.loops = 2, .limits = limits}, std::move(handler)).value();
    client_ = HttpClient::Connect("127.0.0.1", server_->port()).value();
  }

  std::unique_ptr<HttpServer> server_;
  std::unique_ptr<HttpClient> client_;
};

void Echo(const Request& request, const std::function<void(Reply)>& reply) {
  reply({{200,
          {{"X-Echo", request.body.substr(0, 40)}},
          request.method + request.target + request.body}});
}

TEST_F(Loopback, AnswersManyRequestsOnOneConnection) {
  Serve(Echo);
  const std::string large(3 << 20, 'x');
  EXPECT_EQ(client_->Send({"BREW", "/a?b", {}, "c"})->body, "BREW/a?bc");
  EXPECT_EQ(FindHeader(client_->Send({"HEAD", "/"})->headers, "content-length"), "5");
  EXPECT_EQ(client_->Send({"PUT", "/", {}, large})->body, "PUT/" + large);
}

TEST_F(Loopback, KeepsAClientsTextInsideItsHeader) {
  Serve(Echo);
  const Response response = client_->Send({"PUT", "/", {}, "a\r\nSet-Cookie: b"}).value();
  EXPECT_EQ(FindHeader(response.headers, "x-echo"), "a  Set-Cookie: b");
  EXPECT_EQ(FindHeader(response.headers, "set-cookie"), std::nullopt);
}

TEST_F(Loopback, RefusesWhatIsOverALimit) {
  Serve(Echo, {.max_header_bytes = 500, .max_body_bytes = 10});
  EXPECT_EQ(client_->Send({"PUT", "/", {}, std::string(11, 'x')})->status, 413);
  client_ = HttpClient::Connect("127.0.0.1", server_->port()).value();
  EXPECT_EQ(client_->Send({"GET", "/", {{"X", std::string(600, 'x')}}})->status, 431);
}

TEST_F(Loopback, StreamsABodyFromAnotherThread) {
  Serve([](const Request&, const auto& reply) {
    const BodyStream countdown = [left = 3](const auto& deliver) mutable {
      std::jthread(deliver, left > 0 ? std::optional(std::to_string(left--)) : std::nullopt).join();
    };
    std::jthread(reply, Reply{{}, countdown}).join();
  });
  const Response response = client_->Send({"GET", "/"}).value();
  EXPECT_EQ(response.body, "321");
  EXPECT_EQ(FindHeader(response.headers, "transfer-encoding"), "chunked");
}

TEST_F(Loopback, SurvivesAHandlerThatThrows) {
  Serve([](const Request&, const auto&) { throw std::runtime_error("broken"); });
  EXPECT_EQ(client_->Send({"GET", "/"})->status, 500);
}

TEST_F(Loopback, SaysWhenThePortIsTaken) {
  Serve(Echo);
  EXPECT_THAT(HttpServer::Start({.port = server_->port()}, Echo).status().ToString(),
              testing::HasSubstr("cannot listen"));
}

}  // namespace
}  // namespace tracelore
