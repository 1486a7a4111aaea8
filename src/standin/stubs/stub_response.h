#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "base/delivery.h"
#include "standin/templates/text_template.h"

namespace tracelore {

// What a stub answers: a fixed response, a template, or the order to ask another server.
class StubResponse {
 public:
  // `stub` is all of it. `files` is the folder of its body files, or empty if it has none.
  static StatusOr<StubResponse> Read(const Tree& stub, const std::string& files);
  // A 501 that gives the cause.
  static StubResponse Unsupported(const std::string& cause);

  // Whether the same request gets the same answer.
  bool is_fixed() const { return !body_; }
  Response To(const Addressed& asked, Time now, std::mt19937_64& random) const;

  bool is_proxy() const { return !proxy_base_.empty(); }
  // Changes the request into what the other server gets, and gives the URL of that.
  std::string Divert(Request& request) const;

 private:
  Status ReadTemplates(const Tree& json);
  Status ReadProxy(const Tree& json);
  StatusOr<Response> Render(const Tree& model, Time now, std::mt19937_64& random) const;

  Response fixed_;
  std::optional<TextTemplate> body_;  // Or the name of its file, if `files_` is set.
  std::vector<TextTemplate> headers_;
  std::string files_;
  std::string path_template_;
  Tree parameters_;
  std::string proxy_base_;
  std::string proxy_prefix_;
  Headers proxy_headers_;
  std::vector<std::string> dropped_headers_;
};

}  // namespace tracelore
