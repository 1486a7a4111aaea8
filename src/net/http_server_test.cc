#include "net/http_server.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

#include "net/http_client.h"

namespace tracelore {
namespace {

using testing::HasSubstr;

class Loopback : public testing::Test {
 protected:
  void Serve(Handler handler, ServerOptions options = {}) {
    options.loops = 2;
    server_ = HttpServer::Start(options, std::move(handler)).value();
  }

  StatusOr<Response> Send(const Request& request) {
    return client_.Send("http://" + server_->authority(), request);
  }

  std::unique_ptr<HttpServer> server_;
  HttpClient client_ = HttpClient::Create().value();
};

void Echo(const Incoming& incoming, const Responder& reply) {
  const Request& request = incoming.request;
  reply({Deliver({200,
                  {{"X-Echo", request.body.substr(0, 40)}},
                  request.method + request.target + request.body})});
}

TEST_F(Loopback, AnswersManyRequestsOnOneConnection) {
  Serve(Echo);
  const std::string large(3 << 20, 'x');
  EXPECT_EQ(Send({"BREW", "/a?b", {}, "c"})->body, "BREW/a?bc");
  EXPECT_EQ(FindHeader(Send({"HEAD", "/"})->headers, "content-length"), "5");
  EXPECT_EQ(Send({"PUT", "/", {}, large})->body, "PUT/" + large);
}

TEST_F(Loopback, KeepsAClientsTextInsideItsHeader) {
  Serve(Echo);
  const Response response = Send({"PUT", "/", {}, "a\r\nSet-Cookie: b"}).value();
  EXPECT_EQ(FindHeader(response.headers, "x-echo"), "a  Set-Cookie: b");
  EXPECT_EQ(FindHeader(response.headers, "set-cookie"), std::nullopt);
}

TEST_F(Loopback, RefusesWhatIsOverALimit) {
  Serve(Echo, {.limits = {.max_header_bytes = 500, .max_body_bytes = 10}});
  EXPECT_EQ(Send({"PUT", "/", {}, std::string(11, 'x')})->status, 413);
  EXPECT_EQ(Send({"GET", "/", {{"X", std::string(600, 'x')}}})->status, 431);
}

TEST_F(Loopback, StreamsTheBodyOfAReplyFromAnotherThread) {
  Serve([](const Incoming&, const Responder& reply) {
    const BodyStream countdown = [left = std::make_shared<int>(3)](const auto& deliver) {
      const int own = (*left)--;
      deliver({std::to_string(own), own > 1 ? Rest::kMore : Rest::kNone});
    };
    std::jthread(reply, Reply{Deliver({}), countdown}).join();
  });
  const Response response = Send({"GET", "/"}).value();
  EXPECT_EQ(response.body, "321");
  EXPECT_EQ(FindHeader(response.headers, "transfer-encoding"), "chunked");
}

TEST_F(Loopback, StreamsARequestsBodyPastTheLimit) {
  Serve(
      [](Incoming& incoming, const Responder& reply) {
        reply({Deliver({}), std::move(incoming.body)});
      },
      {.limits = {.max_body_bytes = 10}, .streams_bodies = true});
  const std::string large(5 << 20, 'x');
  EXPECT_TRUE(Send({"PUT", "/", {}, large})->body == large);
}

TEST_F(Loopback, FailsBelowHttpOnRequest) {
  Serve([](const Incoming& incoming, const Responder& reply) {
    reply({{.fault = static_cast<Fault>(std::stoi(incoming.request.body))}});
  });
  client_ = HttpClient::Create({.timeout = std::chrono::milliseconds(300)}).value();
  const auto cause = [&](Fault fault) {
    return Send({"PUT", "/", {}, std::to_string(static_cast<int>(fault))}).status().ToString();
  };
  EXPECT_THAT(cause(Fault::kReset), HasSubstr("reset"));
  EXPECT_THAT(cause(Fault::kClose), HasSubstr("closed"));
  EXPECT_THAT(cause(Fault::kSilence), HasSubstr("silent"));
  EXPECT_THAT(cause(Fault::kGarbage), HasSubstr("not HTTP"));
  EXPECT_THAT(cause(Fault::kBrokenBody), HasSubstr("no answer"));
}

TEST_F(Loopback, TalksTlsOnlyToAClientThatTrustsItsAuthority) {
  const std::string folder = testing::TempDir() + "authority-" + std::to_string(getpid());
  const std::shared_ptr<TlsServer> tls =
      TlsServer::Create({folder}, [](const std::string&) {}).value();
  Serve(Echo, {.tls = tls});
  const std::string origin = "https://" + server_->authority();
  EXPECT_THAT(client_.Send(origin, {"GET", "/"}).status().ToString(),
              HasSubstr("certificate cannot be verified"));
  HttpClient trusting = HttpClient::Create({.trusted = tls->AuthorityFile().value()}).value();
  const std::string large(1 << 20, 'x');
  EXPECT_TRUE(trusting.Send(origin, {"PUT", "/", {}, large})->body == "PUT/" + large);

  std::filesystem::permissions(folder + "/ca-key.pem", std::filesystem::perms::all);
  EXPECT_THAT(TlsServer::Create({folder}, nullptr).value()->AuthorityFile().status().ToString(),
              HasSubstr("other users can read"));
  std::filesystem::remove_all(folder);
}

TEST_F(Loopback, SurvivesAHandlerThatThrows) {
  Serve([](const Incoming&, const Responder&) { throw std::runtime_error("broken"); });
  EXPECT_EQ(Send({"GET", "/"})->status, 500);
}

TEST_F(Loopback, SaysWhenThePortIsTaken) {
  Serve(Echo);
  EXPECT_THAT(HttpServer::Start({.port = server_->port()}, Echo).status().ToString(),
              HasSubstr("cannot listen"));
}

}  // namespace
}  // namespace tracelore
