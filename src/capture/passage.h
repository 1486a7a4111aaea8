#pragma once

#include <memory>
#include <string>

#include "capture/recorder.h"
#include "capture/transcript.h"

namespace tracelore {

// One exchange on its way through. If it is dropped unfinished, what it has is kept.
class Recorder::Passage : public std::enable_shared_from_this<Passage> {
 public:
  // `client_base` is empty if the client has the real address.
  Passage(Recorder& recorder, std::string named, Exchange exchange, std::string client_base);
  Passage(const Passage&) = delete;
  Passage& operator=(const Passage&) = delete;
  ~Passage() { Leave("the exchange was broken off"); }

  BodyStream TapRequest(BodyStream body);
  Reply Answer(StatusOr<Upstream::Result> result);

 private:
  Reply Send(Response response, BodyStream body = nullptr) const;
  Reply Refuse(int status, const std::string& cause) const;
  BodyStream TapResponse(BodyStream body);
  void Keep(Beat::Kind kind, const Piece& piece);
  // That is how a stream may end. For any other exchange it is a failure.
  void Leave(const std::string& failure);
  Status Finish(std::string failure);

  Recorder& recorder_;
  const RecorderOptions& options_;
  std::string named_;
  std::string client_base_;
  Exchange exchange_;
  SessionId session_;
  HarNotes notes_;
  Transcript transcript_;
  bool is_grpc_;
  bool has_parts_;  // The request is a WebSocket or a call, whose messages have times.
  bool is_finished_ = false;
};

}  // namespace tracelore
