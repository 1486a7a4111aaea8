#include "base/http.h"

#include "base/text.h"

namespace tracelore {

std::optional<std::string_view> FindHeader(const Headers& headers, std::string_view name) {
  for (const Field& header : headers) {
    if (EqualsIgnoringCase(header.name, name)) return header.value;
  }
  return std::nullopt;
}

void SetHeader(Headers& headers, std::string_view name, std::string value) {
  EraseHeader(headers, name);
  headers.push_back({std::string(name), std::move(value)});
}

void EraseHeader(Headers& headers, std::string_view name) {
  std::erase_if(headers,
                [&](const Field& header) { return EqualsIgnoringCase(header.name, name); });
}

std::string MediaType(const Headers& headers) {
  const std::string_view type = FindHeader(headers, "content-type").value_or("");
  return Lower(Trim(type.substr(0, type.find(';'))));
}

bool IsTransferHeader(std::string_view name) {
  return name.starts_with(':') ||
         IsOneOf(Lower(name),
                 {"connection", "content-encoding", "content-length", "keep-alive",
                  "proxy-connection", "te", "trailer", "transfer-encoding", "upgrade"});
}

std::string_view Request::query() const {
  const std::size_t mark = target.find('?');
  return mark == std::string::npos ? "" : std::string_view(target).substr(mark + 1);
}

}  // namespace tracelore
