#include "traces/span_table.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.h"
#include "traces/time_column.h"

namespace tracelore {
namespace {

bool StatusFails(std::string_view status) {
  return status == "2" || ParseNumber(status).value_or(0) >= 500 ||
         HasWord(status, {"error", "failed", "failure", "fail", "fault", "timeout"});
}

// A column named like an outcome that has a failing value, in words if possible.
const Column* FindStatus(const Table& table) {
  const Column* found = nullptr;
  for (const Column& column : table.columns()) {
    if (!HasWord(column.name(), {"status", "statuscode", "outcome", "result"}) ||
        HasWord(column.name(), {"message", "description"}))
      continue;
    for (Code code = kFirstValue; code < column.code_count(); ++code) {
      if (!StatusFails(column.text(code))) continue;
      if (!ParseNumber(column.text(code))) return &column;
      found = &column;
    }
  }
  return found;
}

// The columns that make a span. Any but `trace` may be null.
struct SpanColumns {
  explicit SpanColumns(const Table& table) {
    // Earlier names are surer.
    const auto take = [&](std::initializer_list<std::string_view> names) -> const Column* {
      for (const std::string_view name : names) {
        for (const Column& column : table.columns()) {
          if (Join(Words(column.name()), "") == name) return taken.emplace_back(&column);
        }
      }
      return nullptr;
    };
    trace = take({"traceid", "tracetraceid", "contexttraceid", "trace"});
    if (trace == nullptr) return;
    id = take({"spanid", "tracespanid", "contextspanid", "span", "id"});
    parent = take({"parentspanid", "parentid", "traceparentid", "parentspan", "parent"});
    service =
        take({"servicename", "service", "resourceservicename", "resourceattributesservicename",
              "processservicename", "svc", "app", "appname", "application", "component"});
    version = take({"serviceversion", "resourceserviceversion", "resourceattributesserviceversion",
                    "version"});
    name = take({"spanname", "operationname", "operation", "name"});
    kind = take({"spankind", "kind"});
    start = take({"starttimeunixnano", "starttime", "start", "timestamp", "time", "startedat"});
    end = take({"endtimeunixnano", "endtime", "end", "endedat"});
    duration = take({"durationms", "durationus", "durationns", "durationnano", "durations",
                     "duration", "durationnanos", "durationmicros", "durationmillis",
                     "durationseconds", "latencyms", "latency", "elapsedms", "elapsed", "tookms",
                     "took", "responsetimems", "responsetime"});
    status = take({"otelstatuscode", "spanstatus", "statuscode", "status", "result", "outcome"});
    if (status == nullptr) status = taken.emplace_back(FindStatus(table));
    error = take({"error", "iserror", "haserror", "failed"});
    message = take({"statusmessage", "statusdescription", "otelstatusdescription", "errormessage"});
    state = take({"tracestate"});
  }

  // Rows share traces, and something tells them apart as spans.
  bool DescribeSpans() const {
    if (trace == nullptr) return false;
    const std::vector<std::size_t> rows = trace->Counts();
    const std::size_t spans = trace->size() - rows[kUnknown] - rows[kAbsent];
    const std::size_t traces = rows.size() - kFirstValue;
    const bool has_tree = id != nullptr && parent != nullptr;
    return has_tree ? spans > traces : service != nullptr && 2 * spans > 3 * traces;
  }

  std::vector<const Column*> taken;
  const Column *trace = nullptr, *id = nullptr, *parent = nullptr, *service = nullptr,
               *version = nullptr, *name = nullptr, *kind = nullptr, *start = nullptr,
               *end = nullptr, *duration = nullptr, *status = nullptr, *error = nullptr,
               *message = nullptr, *state = nullptr;
};

// Empty for a missing column or cell, however that is spelled.
std::string_view CellText(const Column* column, RowId row) {
  if (column == nullptr || (*column)[row] < kFirstValue) return "";
  const std::string& text = column->text((*column)[row]);
  return text.size() <= 4 && IsOneOf(Lower(text), {"null", "none", "nan", "na", "n/a", "-", "\\n"})
             ? std::string_view()
             : text;
}

class SpanConverter {
 public:
  SpanConverter(const SpanColumns& columns, TraceData& data)
      : columns_(columns),
        data_(data),
        starts_(Times(columns.start)),
        ends_(Times(columns.end)),
        first_rows_(columns.trace->code_count()) {
    static const RE2 wrapper(
        R"((?i)^(span[._]?|resource[._]?)?(attributes|attrs|tags?)(\.|$)|^(span|resource)\.)");
    for (const Column& column : data.table.columns()) {
      if (std::ranges::count(columns.taken, &column) > 0) continue;
      std::string key = column.name();
      RE2::Replace(&key, wrapper, "");
      if (RoleOf(CurrentName(Lower(key))) != KeyRole::kOther) key = Lower(key);
      if (IsOneOf(Join(Words(key), ""), {"pod", "podname", "kubernetespodname"}))
        key = "k8s.pod.name";
      const bool is_resource =
          DescribesResource(key) || Lower(column.name()).starts_with("resource");
      (is_resource ? resource_attributes_ : span_attributes_).emplace_back(key, &column);
    }
    if (columns.duration != nullptr && ends_.empty()) {
      unit_ = UnitOf(*columns.duration);
      if (Words(columns.duration->name()).size() == 1)
        data.notes.push_back(fmt::format("{} was read in {}.", columns.duration->name(), unit_));
    }
    // Without parents, the span that starts first is the root, and the others are its children.
    for (RowId row = static_cast<RowId>(data.table.row_count()); row-- > 0;) {
      std::optional<RowId>& first = first_rows_[(*columns.trace)[row]];
      if (!first || Start(row) <= Start(*first)) first = row;
    }
  }

  void Convert(RowId row) {
    SpanStore& store = data_.spans;
    const auto cell = [&](const Column* column) { return CellText(column, row); };
    store.AddAttribute("service.name", cell(columns_.service));
    store.AddAttribute("service.version", cell(columns_.version));
    Add(resource_attributes_, row);
    Span span{.id = ToSpanId(cell(columns_.id)),
              .parent_id = ToSpanId(cell(columns_.parent)),
              .start = Start(row),
              .end = End(row),
              .name = store.Intern(cell(columns_.name)),
              .message = store.Intern(cell(columns_.message)),
              .resource = store.AddResource(),
              .weight = WeightInTraceState(cell(columns_.state)),
              .kind = ToSpanKind(cell(columns_.kind))};
    if (columns_.id == nullptr || columns_.parent == nullptr) {
      const RowId root = *first_rows_[(*columns_.trace)[row]];
      span.id = row + 1;
      span.parent_id = row == root ? 0 : root + 1;
    }
    const std::string error = Lower(cell(columns_.error));
    span.failed =
        StatusFails(cell(columns_.status)) || !IsOneOf(error, {"", "false", "0", "no", "f", "n"});
    if (span.failed && span.message == 0 && error.size() > 5)
      span.message = store.Intern(cell(columns_.error));
    if (ParseNumber(cell(columns_.status)).value_or(0) >= 100)
      store.AddAttribute("http.response.status_code", cell(columns_.status));
    Add(span_attributes_, row);
    if (!store.Add(cell(columns_.trace), span))
      data_.skipped.Add("a span without a valid id", data_.Place(data_.table.info(row).line));
  }

 private:
  using Named = std::vector<std::pair<std::string, const Column*>>;

  // Numbers that are no Unix time, such as offsets, still give an order.
  static std::vector<Time> Times(const Column* column) {
    if (column == nullptr) return {};
    if (std::optional<std::vector<Time>> times = ReadTimes(*column)) return *std::move(times);
    std::vector<Time> offsets(kFirstValue);
    for (Code code = kFirstValue; code < column->code_count(); ++code)
      offsets.emplace_back(ParseDuration(column->text(code), "ms").value_or(Time::duration()));
    return offsets;
  }

  Time Start(RowId row) const { return starts_.empty() ? Time() : starts_[(*columns_.start)[row]]; }

  Time End(RowId row) const {
    if (!ends_.empty()) return ends_[(*columns_.end)[row]];
    if (columns_.duration == nullptr) return Start(row);

    return Start(row) +
           ParseDuration(CellText(columns_.duration, row), unit_).value_or(Time::duration());
  }

  void Add(const Named& attributes, RowId row) {
    for (const auto& [key, column] : attributes) {
      for (const Column::Extra& extra : column->ExtrasOf(row))
        data_.spans.AddAttribute(key, column->text(extra.code));
      if ((*column)[row] >= kFirstValue)
        data_.spans.AddAttribute(key, column->text((*column)[row]));
    }
  }

  const SpanColumns& columns_;
  TraceData& data_;
  std::string_view unit_;
  std::vector<Time> starts_;
  std::vector<Time> ends_;
  std::vector<std::optional<RowId>> first_rows_;
  Named resource_attributes_;
  Named span_attributes_;
};

}  // namespace

void ConvertSpanRows(TraceData& data) {
  const SpanColumns columns(data.table);
  if (!columns.DescribeSpans()) return;
  if (columns.status == nullptr && columns.error == nullptr)
    data.notes.emplace_back(
        "No column says which spans fail. Name it status or error, or use --label.");
  SpanConverter converter(columns, data);
  for (RowId row = 0; row < data.table.row_count(); ++row) converter.Convert(row);
  data.table = {};
}

}  // namespace tracelore
