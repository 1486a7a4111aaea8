// OpenAPI documents stand among recordings. They are only kept here, for the layer that reads them.
#include <re2/re2.h>

#include "traffic/formats/entry.h"
#include "traffic/formats/format.h"

namespace tracelore {
namespace {

// A writer that sorts its keys puts the version last, far beyond the start.
bool IsApiDocumentStart(std::string_view start) {
  static const RE2 yaml(
      R"re((?m)^["']?(openapi|swagger)["']?\s*:\s*["']?\d|^(components|definitions|paths):\s*\n\s+(["']?/|\w+:\s*\n))re",
      RE2::Latin1);
  static const RE2 json(
      R"re(\A\s*\{\s*"(openapi|swagger|basePath|components|consumes|definitions|externalDocs|info|paths|produces|schemes|servers)"\s*:|\A\s*\{[^{]*"(openapi|swagger)"\s*:\s*"\d)re",
      RE2::Latin1);
  static const RE2 sign(
      R"re((openapi|swagger)["']?\s*:|\$ref|\bresponses["']?\s*:|properties["']?\s*:)re",
      RE2::Latin1);
  // Rows of JSON may have such keys too.
  static const RE2 rows(R"(\}\s*\n\{)", RE2::Latin1);
  return !RE2::PartialMatch(start, rows) &&
         (RE2::PartialMatch(start, yaml) || RE2::PartialMatch(start, json)) &&
         RE2::PartialMatch(start, sign);
}

Status ReadApiDocumentFile(Input& input, const std::string& /*name*/, Recording& recording) {
  ASSIGN_OR_RETURN(Tree tree, ReadDocument(input));
  if (tree["openapi"].absent() && tree["swagger"].absent())
    return absl::NotFoundError(
        AtLine(input.name(), 1) +
        ": this has no key openapi or swagger; give the document that refers to it");
  recording.documents.push_back({input.name(), std::move(tree)});
  return OkStatus();
}

}  // namespace

const RecordingFormat kApiDocument{"OpenAPI document", IsApiDocumentStart, ReadApiDocumentFile};

}  // namespace tracelore
