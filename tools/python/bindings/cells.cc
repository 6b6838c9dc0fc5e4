#include "optnoise/tools/python/bindings/cells.h"

#include <algorithm>
#include <array>
#include <utility>
#include <variant>

#include "optnoise/lib/tables/arrow/arrow_source.h"
#include "optnoise/tools/python/bindings/objects.h"

namespace optnoise::python {
namespace {

size_t CellCount(nb::handle column) {
  return nb::isinstance<nb::list>(column) ? nb::len(column) : nb::cast<size_t>(column.attr("rows"));
}

// A NumPy array is an Arrow array already, given a name for its type.
std::unique_ptr<ColumnReader> OpenBuffer(nb::handle column, ColumnUse use) {
  struct Lent {
    Array<nb::ro> cells;
    std::optional<Array<nb::ro>> valid;
    std::array<const void*, 2> buffers = {valid ? valid->data() : nullptr, cells.data()};
    ArrowArray array = {};
  };
  const auto lent =
      std::make_shared<Lent>(Lent{nb::cast<Array<nb::ro>>(column.attr("cells")),
                                  nb::cast<std::optional<Array<nb::ro>>>(column.attr("valid"))});
  lent->array.length = static_cast<int64_t>(CellCount(column));
  lent->array.null_count = -1;
  lent->array.n_buffers = std::ssize(lent->buffers);
  lent->array.buffers = lent->buffers.data();
  const auto format = nb::cast<std::string>(column.attr("format"));
  ArrowSchema schema = {};
  schema.format = format.c_str();
  return Take(ReadArrowColumn(schema, {lent, &lent->array}, use));
}

std::unique_ptr<ColumnReader> OpenArrow(nb::handle cells, ColumnUse use) {
  const nb::object stream = CallingPython([&] { return cells.attr("__arrow_c_stream__")(); });
  return Take(ReadArrowColumn(InCapsule<ArrowArrayStream>(stream, "arrow_array_stream"), use));
}

// A pandas Categorical, whose categories may be of any kind of column.
class CategoryReader final : public ColumnReader {
 public:
  CategoryReader(nb::handle column, ColumnUse use, bool of_one_type)
      : codes_(OpenColumn(column.attr("cells"), ColumnUse::kKey, false)),
        entries_(
            Take(DictionaryEntries::Create(OpenColumn(column.attr("entries"), use, of_one_type),
                                           CellCount(column.attr("entries")), use))) {}

  absl::StatusOr<size_t> Ready() override { return codes_->Ready(); }
  BatchColumn Read(size_t rows, std::vector<CellFault>& faults) override {
    return entries_->Take(std::get<IntegerKeys>(codes_->Read(rows, faults)).values, faults);
  }
  KeyType key_type() const override { return entries_->key_type(); }

 private:
  std::unique_ptr<ColumnReader> codes_;
  std::unique_ptr<DictionaryEntries> entries_;
};

// Calls `use` with the cells, the number of their first row, how many they are, and their faults.
template <class Use>
void ReadWhole(nb::handle column, ColumnUse column_use, const Use& use) {
  constexpr size_t kRowsAtOnce = 1 << 14;
  const std::unique_ptr<ColumnReader> reader = OpenColumn(column, column_use, false);
  for (size_t first = 0, count = CellCount(column); first < count;) {
    const size_t rows = std::min({Take(reader->Ready()), kRowsAtOnce, count - first});
    std::vector<CellFault> faults;
    const BatchColumn cells = reader->Read(rows, faults);
    use(cells, first, rows, faults);
    first += rows;
  }
}

}  // namespace

std::unique_ptr<ColumnReader> OpenColumn(nb::handle column, ColumnUse use, bool of_one_type) {
  if (nb::isinstance<nb::list>(column)) return ReadObjects(column, use, of_one_type);
  const auto kind = nb::cast<std::string>(column.attr("kind"));
  if (kind == "buffer") return OpenBuffer(column, use);
  if (kind == "arrow") return OpenArrow(column.attr("cells"), use);
  if (kind == "codes") return std::make_unique<CategoryReader>(column, use, of_one_type);
  return ReadObjects(column.attr("cells"), use, of_one_type);
}

std::vector<std::string> ReadTexts(nb::handle column, bool lenient) {
  std::vector<std::string> texts;
  texts.reserve(CellCount(column));
  ReadWhole(column, ColumnUse::kKey, [&](const auto& cells, size_t, size_t rows, auto& faults) {
    if (!lenient && !faults.empty()) Raise(Invalid(faults[0].cause));
    for (size_t row = 0; row < rows; ++row) texts.push_back(KeyText(cells, row));
  });
  return texts;
}

std::string CellText(nb::handle cell) {
  nb::list column;
  column.append(cell);
  return ReadTexts(column)[0];
}

nb::str ToPythonText(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace optnoise::python
