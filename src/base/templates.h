#pragma once

#include <string>
#include <string_view>

namespace tracelore {

// Ends the name of the attribute that holds the templates of another.
constexpr std::string_view kTemplateSuffix = ".template";

// Whether a path segment or a word is an id, a date or an address, unlike "v2", "s3" or "utf8".
bool LooksGenerated(std::string_view word);

// What stays the same from one request to the next. In a URL, a path or a message, each such word
// becomes {id}, and a query goes. In SQL, each literal or list of them becomes a question mark.
std::string WithoutIds(std::string_view text);

// Whether it is a URL, a path, a request line or SQL.
bool IsUrlOrSql(std::string_view text);

}  // namespace tracelore
