// HTTP Archive 1.2. Each page is a session, and so are the entries of a file that name no page.
#include <fmt/core.h>
#include <re2/re2.h>

#include <absl/strings/ascii.h>
#include <algorithm>

#include "base/compression.h"
#include "base/json.h"
#include "base/json_documents.h"
#include "base/limits.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "base/url.h"
#include "base/zip_archive.h"
#include "traffic/formats/entry.h"
#include "traffic/formats/format.h"
#include "traffic/formats/har_writer.h"
#include "traffic/formats/side_file.h"
#include "traffic/recording_reader.h"

namespace tracelore {
namespace {

bool StartsLikeHar(std::string_view start) {
  static const RE2 log(
      R"re((?i)"log"\s*:\s*\{\s*"(_\w+|version|creator|browser|comment|pages|entries)")re",
      RE2::Latin1);
  return RE2::PartialMatch(start, log);
}

std::optional<std::string> ReadBody(JsonView content, const Headers& headers) {
  std::string text = content["text"].text();
  const bool is_base64 = EqualsIgnoringCase(Trim(content["encoding"].text()), "base64");
  const bool is_binary = content["isBinary"].text() == "true";
  // Polly keeps a compressed body as a list of chunks, which before version 6 are hexadecimal.
  if (text.starts_with("[\"") &&
      (is_base64 || is_binary || FindHeader(headers, "content-encoding"))) {
    auto bytes = JoinChunks(ParseJson(text).value_or(Tree()), !is_base64);
    Headers codings = headers;
    std::string plain = bytes.value_or("");
    if (bytes &&
        (is_base64 || is_binary || DecodeContent(codings, plain, limits::kMaxBodyBytes).ok()))
      return bytes;
  }
  if (is_base64) return DecodeBase64(text);
  if (is_binary) return DecodeHex(text).value_or(text);
  if (!text.empty()) return text;
  std::vector<Field> fields;
  for (const JsonView param : content["params"].items()) {
    fields.push_back({param["name"].text(), param["value"].text()});
  }
  return FormatForm(fields);
}

// HAR keeps text as UTF-8, whatever its headers say.
void DeclareUtf8(Headers& headers, std::string_view body) {
  static const RE2 charset(R"re((?i)(charset\s*=\s*)"?[\w-]+"?)re");
  if (std::ranges::all_of(body, absl::ascii_isascii)) return;
  for (auto& [name, value] : headers) {
    if (IsNamed(name, "content-type") && !Contains(Lower(value), "utf-8"))
      RE2::Replace(&value, charset, R"(\1utf-8)");
  }
}

std::set<std::string> TextsOf(JsonView list) {
  std::set<std::string> texts;
  list.ForEachItem([&](JsonView item) { texts.insert(item.text()); });
  return texts;
}

using SideFiles = std::function<StatusOr<std::string>(const std::string& name)>;

class LogReader {
 public:
  LogReader(std::string file, bool is_own, const SideFiles& side_files)
      : file_(std::move(file)), is_own_(is_own), side_files_(side_files) {}

  void Add(JsonView json) {
    const JsonView request = json["request"];
    const JsonView response = json["response"];
    latest_ = ParseTimestamp(Trim(json["startedDateTime"].text())).value_or(latest_);
    Entry entry{.place = fmt::format("{}: entry {}", file_, ++entries_),
                .method = request["method"].text(),
                .status = response["status"].integer().value_or(0),
                .time = latest_,
                .duration = FromMilliseconds(
                    std::clamp(ParseNumber(json["time"].text()).value_or(0), 0.0, 1e9)),
                .is_cached = !IsOneOf(json["fromCache"].text(), {"", "false"}) ||
                             json["fetchType"].text().ends_with("Cache"),
                .may_be_revalidated = !is_own_,
                .mount = json["mount"].text()};
    if (request["url"].exists()) entry.url = request["url"].text();
    entry.request = ReadMessage(request, request["postData"], entry.lacks_body);
    entry.response = ReadMessage(response, response["content"], entry.lacks_body);
    if (const JsonView marks = json["pseudonyms"]; marks.is_object())
      entry.pseudonyms = {TextsOf(marks["sent"]), TextsOf(marks["answered"]),
                          TextsOf(marks["marked"])};
    if (json["parts"].exists()) entry.parts = ParseJson(json["parts"].text()).value_or(Tree());
    if (json["webSocketMessages"].exists())
      entry.socket_messages = ParseJson(json["webSocketMessages"].text()).value_or(Tree());
    entry.is_callback = json["callback"].text() == "true";
    if (json["protobuf"].exists())
      descriptors_.insert(DecodeBase64(json["protobuf"].text()).value_or(""));

    const std::string page = json["pageref"].text();
    const std::uint32_t index = page_ids_.Add(page);
    if (index == pages_.size()) pages_.push_back({page});
    pages_[index].entries.push_back(std::move(entry));
  }

  void Finish(const std::string& name, Recording& recording) {
    recording.descriptors.merge(descriptors_);
    for (auto& [page, entries] : pages_) {
      std::ranges::stable_sort(entries, {}, &Entry::time);
      const std::string own = RecordingName(page);
      AddSession(own.empty() || own == name ? name : name + "/" + own, std::move(entries),
                 recording);
    }
  }

 private:
  struct Page {
    std::string id;
    std::vector<Entry> entries;
  };

  Entry::Message ReadMessage(JsonView json, JsonView content, bool& lacks_body) const {
    Entry::Message message;
    json["headers"].ForEachItem([&](JsonView header) {
      const std::string name(Trim(header["name"].text()));
      // Browsers join repeated Set-Cookie headers with line feeds.
      for (const std::string& value : Split(header["value"].text(), "\n"))
        message.headers.push_back({name, std::string(Trim(value))});
    });
    message.body = ReadBody(content, message.headers);
    if (content["text"].text().empty() && content["file"].exists()) {
      const StatusOr<std::string> body = side_files_(content["file"].text());
      lacks_body |= !body.ok();
      message.body = body.value_or("");
    } else if (!content["text"].exists() && message.body == "") {
      // The size is -1 where the transfer broke off.
      const std::int64_t size = content["size"].integer().value_or(0);
      lacks_body |= size > 0 || (size < 0 && json["status"].integer().value_or(0) / 100 == 2 &&
                                 FindHeader(message.headers, "content-length") != "0");
    }
    const std::string type = content["mimeType"].text();
    if (std::ranges::all_of(message.headers, IsTransferHeader, &Field::name) &&
        message.body != "" && Contains(type, "/"))
      message.headers.push_back({"Content-Type", type});
    if (!is_own_ && content["text"].exists() && content["encoding"].text().empty() && message.body)
      DeclareUtf8(message.headers, *message.body);
    return message;
  }

  std::string file_;
  bool is_own_;  // If so, a text has the bytes that were sent.
  const SideFiles& side_files_;
  std::set<std::string> descriptors_;
  StringPool page_ids_;
  std::vector<Page> pages_;
  std::size_t entries_ = 0;
  Time latest_;
};

Status ReadLogs(Input& input, const std::string& name, const SideFiles& side_files,
                Recording& recording) {
  ASSIGN_OR_RETURN(const std::string_view start, input.Peek(2 * kOwnHarStart.size()));
  RETURN_IF_ERROR(CheckOwnHarVersion(start, input.name()));
  // Where the recorder was killed within a write, the lines before it are still whole entries.
  const bool may_be_torn = start.starts_with(kOwnHarStart);
  LogReader lines(input.name(), may_be_torn, side_files);
  Skipped torn;
  const auto visit = [&](JsonView document, std::size_t line) {
    if (may_be_torn && !document["log"].exists()) {
      if (document["request"].exists()) lines.Add(document);
      return OkStatus();
    }
    for (const JsonView archive : document.is_array() ? document.items() : std::vector{document}) {
      if (!archive["log"]["entries"].is_array()) {
        return BadInput(AtLine(input.name(), line), "the archive has no list log.entries",
                        "export it again as HAR");
      }
      LogReader log(input.name(), may_be_torn, side_files);
      archive["log"]["entries"].ForEachItem([&](JsonView entry) { log.Add(entry); });
      log.Finish(name, recording);
    }
    return OkStatus();
  };
  RETURN_IF_ERROR(ForEachJsonDocument(input, may_be_torn ? torn : recording.ignored, visit));
  if (torn.total() > 0) recording.ignored.Add("a part that is unfinished or damaged", input.name());
  lines.Finish(name, recording);
  return OkStatus();
}

Status ReadHarFile(Input& input, const std::string& name, Recording& recording) {
  const SideFiles beside = [&](const std::string& file) {
    return ReadSideFile(FolderOf(input.name()), file, &recording.side_files);
  };
  return ReadLogs(input, name, beside, recording);
}

// As Playwright writes it, with each body in a file of its own.
Status ReadZipped(Input& input, const std::string& name, Recording& recording) {
  ASSIGN_OR_RETURN(ZipArchive archive, ZipArchive::Open(input.name()));
  std::vector<std::string> logs = archive.Names();
  std::erase_if(logs, [](const std::string& it) {
    return !Lower(it).ends_with(".har") || it.starts_with("__MACOSX/");
  });
  if (logs.empty())
    return absl::NotFoundError(input.name() +
                               ": this archive holds no HAR file; unpack it, and give the folder");
  for (const std::string& log : logs) {
    ASSIGN_OR_RETURN(std::string text, archive.Read(log, limits::kMaxDocumentBytes));
    Input inner = Input::FromText(input.name() + ": " + log, std::move(text));
    Status bomb;
    const SideFiles within = [&](const std::string& file) {
      auto body = archive.Read(log.substr(0, log.rfind('/') + 1) + file, limits::kMaxBodyBytes);
      if (absl::IsResourceExhausted(body.status())) bomb = body.status();
      return body;
    };
    RETURN_IF_ERROR(ReadLogs(inner, logs.size() == 1 ? name : name + "/" + RecordingName(log),
                             within, recording));
    RETURN_IF_ERROR(bomb);
  }
  return OkStatus();
}

}  // namespace

const RecordingFormat kHar{"HAR", StartsLikeHar, ReadHarFile};
const RecordingFormat kZippedHar{"zipped HAR", IsZip, ReadZipped};

}  // namespace tracelore
