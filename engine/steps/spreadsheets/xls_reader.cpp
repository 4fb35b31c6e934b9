#include "engine/steps/spreadsheets/biff.h"
#include "engine/steps/spreadsheets/compound_file.h"
#include "engine/steps/spreadsheets/spool.h"
#include "engine/steps/spreadsheets/workbook.h"

namespace samovar::engine::sheets {
namespace {

constexpr std::string_view too_old = "it is a workbook of Excel 95 or older; save it in a newer format";
constexpr std::string_view encrypted = "it is encrypted; save it without a password";

/// Thirty bits of an integer or of a double, and a flag for hundredths.
double number_of_rk(Long rk) {
  const double number = (rk & 2U) != 0 ? static_cast<std::int32_t>(rk) >> 2
                                       : std::bit_cast<double>(static_cast<std::uint64_t>(rk & ~3U) << 32);
  return (rk & 1U) != 0 ? number / 100 : number;
}

void set_flag_or_error(Cell& cell, Byte value, bool is_error) {
  static const std::map<int, std::string_view> errors{{0x00, "#NULL!"}, {0x07, "#DIV/0!"}, {0x0F, "#VALUE!"},
                                                      {0x17, "#REF!"},  {0x1D, "#NAME?"},  {0x24, "#NUM!"}};
  cell.kind = is_error ? Cell::Kind::error : Cell::Kind::boolean;
  cell.number = value != 0 ? 1 : 0;
  if (is_error) cell.text = errors.contains(value) ? errors.at(value) : "#N/A";
}

class XlsReader final : public Workbook {
 public:
  explicit XlsReader(const std::shared_ptr<const ByteStore>& bytes) {
    const CompoundFile file(bytes);
    const auto entry = file.find("Workbook");
    if (!entry && file.find("EncryptedPackage")) throw BadFile("{}", encrypted);
    if (!entry) throw BadFile("{}", file.find("Book") ? too_old : "it is a document, and not a workbook");
    stream_ = file.stream(*entry);
    for (RecordReader records(*stream_, 0); records.next();) note(records);
  }

  void read(std::size_t sheet, const RowHandler& handle) override {
    RecordReader records(*stream_, offsets_[sheet]);
    if (!records.next() || load<Word>(records.record().data, 2) != worksheet_kind) return;
    const bool streams = is_in_row_order(sheet);
    std::map<Word, SheetRow> waiting;
    const auto hand_over = [&] {
      const bool goes_on = std::ranges::all_of(waiting, [&](const auto& row) { return handle(row.second); });
      waiting.clear();
      return goes_on;
    };
    while (records.next()) {
      if (records.is_nested() || !records.record().holds_cells()) continue;
      const Word number = load<Word>(records.record().data, 0);
      if (streams && !waiting.contains(number) && !hand_over()) return;
      SheetRow& row = waiting[number];
      row.number = number;
      const std::size_t count = records.record().cell_count();
      for (std::size_t nth = 0; nth < count; ++nth) row.add(take_cell(records.record().cell(nth), records));
    }
    hand_over();
  }

 private:
  void note(RecordReader& records) {
    const std::string& data = records.record().data;
    switch (records.record().type) {
      case Biff::bof:
        if (load<Word>(data, 0) != biff8) throw BadFile("{}", too_old);
        break;
      case Biff::file_pass: throw BadFile("{}", encrypted);
      case Biff::date_1904: epoch.is_1904 = load<Word>(data, 0) != 0; break;
      case Biff::xf: styles_.add_style(load<Word>(data, 2)); break;
      case Biff::format: {
        const Word id = records.take<Word>();
        styles_.define_format(id, records.take_text(records.take<Word>()));
        break;
      }
      case Biff::bound_sheet:
        offsets_.push_back(records.take<Long>());
        records.skip(2);
        sheet_names.push_back(records.take_text(records.take<Byte>()));
        break;
      case Biff::sst:
        records.skip(4);
        for (Long left = records.take<Long>(); left > 0; --left) strings_.add(records.take_text(records.take<Word>()));
        break;
      default: break;
    }
  }

  /// Excel writes row by row, but some programs do not.
  bool is_in_row_order(std::size_t sheet) const {
    Word last = 0;
    for (RecordReader records(*stream_, offsets_[sheet]); records.next();) {
      if (records.is_nested() || !records.record().holds_cells()) continue;
      const Word row = load<Word>(records.record().data, 0);
      if (row < last) return false;
      last = row;
    }
    return true;
  }

  Cell take_cell(const Record& record, RecordReader& records) const {
    constexpr std::size_t value = 6;
    const std::string& data = record.data;
    Cell cell{Cell::Kind::text, load<Word>(data, 2), load<Word>(data, 4)};
    switch (record.type) {
      case Biff::number: styles_.set_number(cell, load<double>(data, value), epoch); break;
      case Biff::rk: styles_.set_number(cell, number_of_rk(load<Long>(data, value)), epoch); break;
      case Biff::label_sst: cell.text = strings_.at(load<Long>(data, value)); break;
      case Biff::boolean_or_error:
        set_flag_or_error(cell, load<Byte>(data, value), load<Byte>(data, value + 1) != 0);
        break;
      case Biff::formula: take_result(std::string_view(data).substr(value), records, cell); break;
      case Biff::blank: cell.kind = Cell::Kind::blank; break;
      default: records.skip(value); cell.text = records.take_text(records.take<Word>());
    }
    return cell;
  }

  /// A result that is no number is stored as a NaN whose first byte says what it is.
  void take_result(std::string_view result, RecordReader& records, Cell& cell) const {
    constexpr Byte text = 0, flag = 1, error = 2;
    const Byte kind = load<Byte>(result, 0);
    if (load<Word>(result, 6) != 0xFFFF) {
      styles_.set_number(cell, load<double>(result, 0), epoch);
    } else if (kind == flag || kind == error) {
      set_flag_or_error(cell, load<Byte>(result, 2), kind == error);
    } else if (kind == text) {
      do {
        require_intact(records.next() && !records.record().holds_cells());
      } while (records.record().type != Biff::formula_text);
      cell.text = records.take_text(records.take<Word>());
    }
  }

  std::shared_ptr<const ByteStore> stream_;
  std::vector<Long> offsets_;
  DateStyles styles_;
  SharedStrings strings_;
};

}  // namespace

std::unique_ptr<Workbook> open_xls(const std::shared_ptr<const ByteStore>& bytes) {
  return std::make_unique<XlsReader>(bytes);
}

}  // namespace samovar::engine::sheets
