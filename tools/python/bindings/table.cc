#include "optnoise/tools/python/bindings/table.h"

#include <algorithm>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "optnoise/lib/tables/arrow/arrow_source.h"
#include "optnoise/lib/tables/csv/csv_source.h"
#include "optnoise/tools/python/bindings/cells.h"
#include "optnoise/tools/python/bindings/numbers.h"

namespace optnoise::python {
namespace {

// Each piece is its number of rows and a list of columns.
class PieceSource final : public ColumnSource {
 public:
  explicit PieceSource(nb::handle pieces) : pieces_(nb::iter(pieces)) {}

 private:
  absl::StatusOr<std::optional<size_t>> NextPiece(Readers& readers) override {
    const WithGil held;
    const nb::object piece = nb::steal(CallingPython([&] { return PyIter_Next(pieces_.ptr()); }));
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    if (!piece.is_valid()) return std::nullopt;
    readers.clear();
    for (const ColumnRequest& request : requests()) {
      try {
        readers.push_back(
            OpenColumn(piece[1][readers.size()], request.use, bad_cells() == BadCells::kStop));
      } catch (const nb::builtin_exception& error) {
        return Invalid("column '", request.name, "': ", error.what());
      }
    }
    return nb::cast<size_t>(piece[0]);
  }

  nb::object pieces_;
};

// The choice that the option names, if it is given. The first of each choice's names is its usual.
template <class Choice>
std::optional<Choice> ReadChoice(
    const nb::dict& options, const char* option,
    const std::vector<std::pair<Choice, std::vector<std::string>>>& choices) {
  if (!options.contains(option)) return std::nullopt;
  const std::string given = CellText(options[option]);
  std::string usual;
  for (const auto& [choice, names] : choices) {
    if (std::find(names.begin(), names.end(), given) != names.end()) return choice;
    usual += Concat(usual.empty() ? "'" : ", '", names[0], "'");
  }
  Raise(Invalid(option, " must be one of ", usual));
}

TableFormat ReadFormat(const nb::dict& options) {
  TableFormat format;
  format.separator = ReadChoice<char>(options, "separator",
                                      {{',', {"comma", ","}},
                                       {';', {"semicolon", ";"}},
                                       {'\t', {"tab", "\t"}},
                                       {'|', {"pipe", "|"}}});
  format.decimal = ReadChoice<DecimalMark>(
      options, "decimal",
      {{DecimalMark::kPoint, {"point", "."}}, {DecimalMark::kComma, {"comma", ","}}});
  format.multiline = ReadChoice<Multiline>(options, "multiline",
                                           {{Multiline::kChecked, {"checked"}},
                                            {Multiline::kYes, {"yes", "True"}},
                                            {Multiline::kNo, {"no", "False"}}})
                         .value_or(Multiline::kChecked);
  if (options.contains("header_line")) {
    format.header_line = ReadCount(options["header_line"], "header_line");
  }
  format.totals_are_rows = ReadFlag(options["totals_are_rows"], "totals_are_rows");
  return format;
}

// It opens the table only once it knows the columns, so that a lazy engine reads no others.
class PythonSource final : public TableSource {
 public:
  explicit PythonSource(nb::handle table)
      : table_(table), has_order_(nb::cast<bool>(table.attr("has_order"))) {}

  absl::Status Open(const std::vector<ColumnRequest>& columns, BadCells bad_cells) override {
    return Catching([&] {
      Choose(columns);
      return source_->Open(columns, bad_cells);
    });
  }

  absl::StatusOr<const Batch*> Next() override {
    return Catching([&] { return source_->Next(); });
  }

  KeyType key_type(size_t column) const override { return source_->key_type(column); }
  std::string Place(int64_t row, size_t column) const override {
    return source_->Place(row, column);
  }
  int64_t skipped_rows() const override { return source_->skipped_rows(); }
  bool has_order() const override { return has_order_; }

  void RaiseWhatWasCaught() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  // The library passes on no exception.
  template <class Step>
  auto Catching(const Step& step) -> decltype(step()) {
    try {
      return step();
    } catch (const std::exception&) {
      raised_ = std::current_exception();
      return absl::CancelledError("Python raised an exception");
    }
  }

  void Choose(const std::vector<ColumnRequest>& columns) {
    const WithGil held;
    nb::list names;
    for (const ColumnRequest& column : columns) names.append(ToPythonText(column.name));
    const nb::object opened = CallingPython([&] { return table_.attr("open")(names); });
    const auto kind = nb::cast<std::string>(opened[0]);
    if (kind == "pieces") {
      source_ = std::make_unique<PieceSource>(opened[1]);
    } else if (kind == "stream") {
      auto* stream = InCapsule<ArrowArrayStream>(opened[1], "arrow_array_stream");
      source_ = std::make_unique<ArrowSource>(Take(ArrowSource::FromStream(stream)));
    } else {
      const std::string path = CellText(opened[1]);
      const TableFormat format = ReadFormat(nb::cast<nb::dict>(table_.attr("format")));
      source_ = std::make_unique<CsvSource>(
          Take(WithoutGil([&] { return CsvSource::FromFile(path, format); })));
    }
  }

  nb::handle table_;
  bool has_order_;
  std::unique_ptr<TableSource> source_;
  std::exception_ptr raised_;
};

}  // namespace

void WithTableSource(nb::handle table, absl::FunctionRef<void(TableSource&)> work) {
  PythonSource source(table);
  WithoutGil([&] { work(source); });
  source.RaiseWhatWasCaught();
}

nb::dict ReportFields(const ReadingReport& report) {
  nb::dict fields;
  fields["rows"] = report.rows;
  fields["people"] = report.people;
  fields["used"] = report.used;
  fields["bad"] = report.bad;
  fields["without_person"] = report.without_person;
  fields["filtered"] = report.filtered;
  fields["unlisted"] = report.unlisted;
  nb::list notices;
  for (const std::string& notice : report.notices) notices.append(ToPythonText(notice));
  fields["notices"] = notices;
  return fields;
}

}  // namespace optnoise::python
