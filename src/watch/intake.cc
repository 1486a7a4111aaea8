#include "watch/intake.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/compression.h"
#include "base/json.h"
#include "base/packing.h"
#include "net/grpc.h"
#include "traces/formats/format.h"
#include "traces/span_table.h"
#include "traces/stream/line_stream.h"

namespace tracelore {
namespace {

using Cause = absl::StatusCode;

constexpr std::string_view kOtlpPath = "/v1/traces";
constexpr std::string_view kZipkinPath = "/api/v2/spans";
constexpr std::string_view kRowsPath = "/api/rows";
constexpr std::string_view kGrpcPath =
    "/opentelemetry.proto.collector.trace.v1.TraceService/Export";
constexpr const char* kProtobuf = "application/x-protobuf";
constexpr const char* kBody = "the body";
constexpr const char* kWithoutId = "a span without a valid id";

// A protobuf field starts with its number times 8, plus 2 if it holds bytes.
constexpr int kFirstNumber = 8;
constexpr int kFirstBytes = 10;
constexpr int kSecondBytes = 18;

bool IsProtobuf(const Request& request) {
  return IsOneOf(MediaType(request.headers), {kProtobuf, "application/protobuf"});
}

Response JsonTreeResponse(int status, const Tree& body) {
  return {status, {{"Content-Type", "application/json"}}, ToJson(body) + "\n"};
}

// OutOfRange stands for a body that is too large, since that must not be sent again.
StatusOr<std::string> PlainBody(const Request& request) {
  if (IsGrpc(request.headers) && request.path() != kGrpcPath)
    return absl::UnimplementedError("only traces are taken here");
  if (!IsGrpc(request.headers) && request.path() == kGrpcPath)
    return absl::UnimplementedError("the content type must be application/grpc");
  StatusOr<std::string> plain =
      IsGrpc(request.headers)
          ? ReadGrpcMessage(request, kMaxIntakeBytes)
          : Decompress(Lower(FindHeader(request.headers, "content-encoding").value_or("")),
                       request.body, kMaxIntakeBytes);
  if (absl::IsResourceExhausted(plain.status()))
    return absl::OutOfRangeError("the body is over 64 MiB when decompressed; send smaller batches");
  if (absl::IsDataLoss(plain.status()))
    return BadInput(kBody, std::string(plain.status().message()),
                    "check the exporter's protocol and compression");
  return plain;
}

// A file's reader passes over what it cannot read. A sender must hear of it.
Status ReadStrictly(const TraceFormat& format, const std::string& body, TraceData& data) {
  if (Trim(body).empty()) return OkStatus();
  Input input = Input::FromText(kBody, body);
  RETURN_IF_ERROR(format.read(input, data));
  const auto& skipped = data.skipped.reasons();
  if (data.spans.span_count() > 0 && skipped.size() == skipped.count(kWithoutId)) return OkStatus();
  const std::optional<Tree> json = ParseJson(body);
  if (!json) return ExplainBadJson(body, kBody);
  const Tree& batches = (*json)["resourceSpans"];
  const bool fits = &format == &kZipkinJson
                        ? json->is_array() && json->size() == 0
                        : json->is_object() &&
                              (batches.absent() || batches.is_array() || batches == Tree::Null());
  if (fits) return OkStatus();
  return BadInput(kBody, fmt::format("this is not {}", format.name),
                  "check the exporter's protocol");
}

StatusOr<TraceData> Decode(const Request& request) {
  ASSIGN_OR_RETURN(std::string body, PlainBody(request));
  if (request.path() == kRowsPath) {
    ASSIGN_OR_RETURN(TraceData data, ReadPosted(kBody, std::move(body)));
    ConvertSpanRows(data);
    return data;
  }
  TraceData data{.files = {{kBody}}};
  const bool is_zipkin = request.path() == kZipkinPath;
  const std::string type = MediaType(request.headers);
  if (!is_zipkin && (IsGrpc(request.headers) || IsProtobuf(request))) {
    RETURN_IF_ERROR(ReadOtlpRequest(body, kBody, data));
  } else if (type == "application/json" || type.empty()) {
    RETURN_IF_ERROR(ReadStrictly(is_zipkin ? kZipkinJson : kOtlpJson, body, data));
  } else {
    return absl::UnimplementedError(fmt::format("the content type must be application/json{}",
                                                is_zipkin ? "" : " or application/x-protobuf"));
  }
  return data;
}

// The traces with a proper id. Adds the spans of the others to `rejected`.
std::vector<std::uint32_t> ValidTraces(const SpanStore& spans, std::size_t& rejected) {
  std::vector<std::uint32_t> traces;
  std::vector<const Span*> own;
  for (std::uint32_t trace = 0; trace < spans.trace_count(); ++trace) {
    const std::string& id = spans.trace_id(trace);
    if ((id.size() == 16 || id.size() == 32) &&
        id.find_first_not_of("0123456789abcdef") == std::string::npos) {
      traces.push_back(trace);
    } else {
      spans.ListSpans(trace, own);
      rejected += own.size();
    }
  }
  return traces;
}

Reply Acknowledgement(const Request& request, std::size_t accepted, std::size_t rejected) {
  if (request.path() == kZipkinPath) return {Deliver({202})};
  if (request.path() == kRowsPath)
    return {Deliver(JsonTreeResponse(200, Tree::Object({{"accepted", Tree::Int(accepted)},
                                                        {"rejected", Tree::Int(rejected)}})))};
  const std::string cause = "these spans lack a valid trace id or span id";
  if (!IsGrpc(request.headers) && !IsProtobuf(request)) {
    const Tree partial =
        Tree::Object({{"rejectedSpans", std::to_string(rejected)}, {"errorMessage", cause}});
    return {Deliver(JsonTreeResponse(
        200, Tree::Object({{"partialSuccess", rejected > 0 ? partial : Tree()}})))};
  }
  Packer partial;
  partial(kFirstNumber, rejected, kSecondBytes, cause);
  Packer message;
  if (rejected > 0) message(kFirstBytes, partial.bytes);
  if (IsGrpc(request.headers)) return GrpcSuccess(message.bytes);
  return {Deliver({200, {{"Content-Type", kProtobuf}}, message.bytes})};
}

int HttpStatus(Cause code) {
  static const std::map<Cause, int> statuses = {
      {Cause::kInvalidArgument, 400},  {Cause::kUnauthenticated, 401},
      {Cause::kPermissionDenied, 403}, {Cause::kFailedPrecondition, 409},
      {Cause::kOutOfRange, 413},       {Cause::kUnimplemented, 415},
      {Cause::kResourceExhausted, 429}};
  const auto found = statuses.find(code);
  return found == statuses.end() ? 503 : found->second;
}

}  // namespace

bool IsIntake(const Request& request) {
  return IsOneOf(request.path(), {kOtlpPath, kZipkinPath, kRowsPath, kGrpcPath}) ||
         IsGrpc(request.headers);
}

Reply IntakeRefusal(const Request& request, const Status& status) {
  const std::string message(status.message());
  // In gRPC, Unavailable is tried again, and a bare ResourceExhausted is not.
  const Cause code = absl::IsResourceExhausted(status) ? Cause::kUnavailable
                     : absl::IsOutOfRange(status)      ? Cause::kResourceExhausted
                                                       : status.code();
  if (IsGrpc(request.headers)) return {Deliver(GrpcFailure(code, message))};
  Response response = JsonTreeResponse(
      HttpStatus(status.code()),
      Tree::Object({{"code", Tree::Int(static_cast<int>(code))}, {"message", message}}));
  if (IsProtobuf(request)) {
    Packer body;
    body(kFirstNumber, code, kSecondBytes, message);
    response = {response.status, {{"Content-Type", kProtobuf}}, body.bytes};
  }
  if (code == Cause::kUnavailable) response.headers.push_back({"Retry-After", "1"});
  if (code == Cause::kUnauthenticated) AskForToken(response);
  return {Deliver(std::move(response))};
}

void TakeIn(Request request, LiveRun& run, Board& board, Responder reply) {
  const StatusOr<TraceData> data = Decode(request);
  request.body = std::string();
  if (!data.ok()) {
    ++board.refused_requests;
    return reply(IntakeRefusal(request, data.status()));
  }
  const auto& skipped = data->skipped.reasons();
  const bool is_posted = request.path() == kRowsPath;
  std::size_t rejected = is_posted                      ? data->skipped.total()
                         : skipped.contains(kWithoutId) ? skipped.at(kWithoutId).count
                                                        : 0;
  const std::vector<std::uint32_t> traces =
      is_posted ? std::vector<std::uint32_t>() : ValidTraces(data->spans, rejected);
  const std::size_t accepted = std::max(data->spans.span_count(), data->table.row_count());
  board.rejected_records += rejected;
  if (is_posted ? accepted == 0 : traces.empty())
    return reply(Acknowledgement(request, 0, rejected));
  run.Submit(is_posted ? run.keeper().Pack(*data) : run.keeper().Pack(data->spans, traces),
             [=, &board, reply = std::move(reply)](const Status& status) {
               if (!status.ok()) ++board.refused_requests;
               reply(status.ok() ? Acknowledgement(request, accepted, rejected)
                                 : IntakeRefusal(request, status));
             });
}

}  // namespace tracelore
