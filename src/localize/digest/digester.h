#pragma once

#include <string>
#include <vector>

#include "base/input.h"
#include "localize/digest/trace_digest.h"

namespace tracelore {

// Adds traces to a digest as they are read, in bounded memory. Spans wait for the rest of their
// trace until that memory is full, so they may be spread over nearby lines and files.
class Digester {
 public:
  // `digest` must outlive it.
  Digester(LocalizeOptions options, TraceDigest& digest);

  Status Read(Input& input);
  // Gives the warnings.
  StatusOr<std::vector<std::string>> Finish();

 private:
  Status ReadByFormat(Input& input);
  Status ReadLineByLine(Input& input);
  Status AddPart(TraceData data);
  Status CloseTraces(Time now);
  Status Keep(Judged judged, StreamContext::Kind kind);
  std::string FailureText(StreamContext::Kind kind) const;

  LocalizeOptions options_;
  TraceDigest& digest_;
  StreamContext context_;
  SeenTraces seen_;
  Assembler assembler_;
  CallHistory calls_;
  std::string name_;
  std::uint64_t lot_ = 0;
  std::uint64_t batches_ = 0;
  std::size_t skipped_ = 0;
  std::string first_skipped_;
  Skipped losses_;
  std::vector<std::string> warnings_;
};

}  // namespace tracelore
