#include "engine/steps/spreadsheets/xls_globals.h"

#include "engine/text/utf16.h"

namespace samovar::engine::sheets {
namespace {

constexpr std::size_t max_record_bytes = 8224;
constexpr std::size_t max_styles = 4000;
constexpr Word first_own_format = 164;

Record font_of(const Look& look) {
  constexpr int automatic = 0x7FFF;
  return {Biff::font, pack<Word>(look.size * 20, look.italic ? 2 : 0, look.colour != 0 ? look.colour : automatic,
                                 look.bold ? 700 : 400, 0) +
                          pack<Byte>(look.underline, 0, 0, 0) + pack_text<Byte>(to_utf16(look.font))};
}

/// `overrides` has a bit for each group of properties that is not taken from the parent style.
std::string style_of(const Look& look, std::size_t font, bool is_for_cells, int overrides) {
  constexpr int locked = 1, is_named_style = 0xFFF4, at_bottom = 0x20, solid = 1 << 26, foreground = 64, window = 65;
  const bool is_filled = look.background != 0;
  return pack<Word>(font, 0, is_for_cells ? locked : locked | is_named_style) +
         pack<Byte>(look.alignment | at_bottom, look.rotation, 0, overrides) + pack<Long>(0, is_filled ? solid : 0) +
         pack<Word>((is_filled ? look.background : foreground) | window << 7);
}

/// The least that Excel accepts.
std::vector<Record> blank_globals() {
  constexpr int globals_kind = 5, utf16 = 1200, built_in_normal = 0x8000;
  std::vector<Record> records{begin_of(globals_kind),
                              {Biff::code_page, pack<Word>(utf16)},
                              {Biff::window1, pack<Word>(480, 90, 16335, 10830, 0x38, 0, 0, 1, 600)},
                              {Biff::date_1904, pack<Word>(0)}};
  records.insert(records.end(), 4, font_of({}));
  records.push_back({Biff::xf, style_of({}, 0, false, 0)});
  records.insert(records.end(), XlsGlobals::plain_style - 1, Record{Biff::xf, style_of({}, 0, false, 0xF4)});
  records.push_back({Biff::xf, style_of({}, 0, true, 0)});
  records.push_back({Biff::style, pack<Word>(built_in_normal, 0xFF00)});
  return records;
}

}  // namespace

Record begin_of(Word kind) { return {Biff::bof, pack<Word>(biff8, kind, 0x0DBB, 1996) + pack<Long>(0, 6)}; }

XlsGlobals::XlsGlobals(const ByteStore* stream) {
  if (stream == nullptr) {
    records_ = blank_globals();
  } else {
    Biff continued = Biff::bof;
    for (RecordReader reader(*stream, 0); reader.next();) {
      const Record& record = reader.record();
      if (record.type != Biff::continuation) continued = record.type;
      if (continued != Biff::sst) {
        // The index of the texts holds offsets that will change, and is optional.
        if (continued != Biff::sst_index) records_.push_back(record);
        continue;
      }
      if (record.type == Biff::sst) {
        require_intact(!has(Biff::sst));
        records_.push_back({Biff::sst});
        text_uses_ = load<Long>(record.data, 0);
        text_count_ = load<Long>(record.data, 4);
      }
      end_text_record();
      open_text_record_ = record.data;
    }
  }
  if (has(Biff::sst)) return;
  records_.push_back({Biff::sst});
  open_text_record_ = pack<Long>(0, 0);
}

bool XlsGlobals::has(Biff type) const { return std::ranges::count(records_, type, &Record::type) > 0; }

std::vector<Record*> XlsGlobals::all(Biff type) {
  std::vector<Record*> found;
  for (Record& record : records_) {
    if (record.type == type) found.push_back(&record);
  }
  return found;
}

std::vector<Long> XlsGlobals::sheet_offsets() const {
  std::vector<Long> offsets;
  for (const Record& record : records_) {
    if (record.type == Biff::bound_sheet) offsets.push_back(load<Long>(record.data, 0));
  }
  return offsets;
}

void XlsGlobals::add_after_its_like(const Record& record) {
  const Biff like = has(record.type) ? record.type : record.type == Biff::format ? Biff::font : Biff::style;
  require_intact(has(like));
  records_.insert(std::ranges::find(records_.rbegin(), records_.rend(), like, &Record::type).base(), record);
}

std::size_t XlsGlobals::find_or_add(const Record& record) {
  const std::vector<Record*> known = all(record.type);
  const std::size_t nth = std::ranges::find(known, record.data, &Record::data) - known.begin();
  if (nth == known.size()) add_after_its_like(record);
  return nth;
}

void XlsGlobals::name_sheet(std::size_t place, const std::string& name) {
  const std::string data = pack<Word>(0, 0, 0) + pack_text<Byte>(to_utf16(name));
  if (const std::vector<Record*> sheets = all(Biff::bound_sheet); place < sheets.size()) {
    sheets[place]->data.replace(6, std::string::npos, data, 6);
    return;
  }
  add_after_its_like({Biff::bound_sheet, data});
  for (Record* ids : all(Biff::tab_ids)) {
    ids->data.clear();
    for (std::size_t id = 1; id <= place + 1; ++id) ids->data += pack<Word>(id);
  }
  constexpr Word this_workbook = 0x401;
  for (Record* book : all(Biff::supporting_book)) {
    if (load<Word>(book->data, 2) == this_workbook) patch<Word>(book->data, 0, place + 1);
  }
}

void XlsGlobals::hide_sheet(std::size_t place) { patch<Byte>(all(Biff::bound_sheet)[place]->data, 4, 1); }

void XlsGlobals::activate_sheet(std::size_t place) {
  patch<Byte>(all(Biff::bound_sheet)[place]->data, 4, 0);
  for (Record* window : all(Biff::window1)) patch<Word>(window->data, 10, place, 0, 1);
}

Word XlsGlobals::add_style(std::string data) {
  const std::size_t style = find_or_add({Biff::xf, std::move(data)});
  if (style >= max_styles) throw UserError("an xls workbook holds at most {} styles", max_styles);
  return style;
}

Word XlsGlobals::style_for(const Look& look) {
  const std::size_t font = find_or_add(font_of(look));
  // No font has the number 4.
  return add_style(style_of(look, font < 4 ? font : font + 1, true, 0xFC));
}

Word XlsGlobals::with_format(std::uint32_t style, const std::string& format) {
  const std::string code = pack_text<Word>(to_utf16(format));
  std::optional<Word> id;
  int unused = first_own_format;
  for (const Record* known : all(Biff::format)) {
    unused = std::max(unused, load<Word>(known->data, 0) + 1);
    if (known->data.substr(2) == code) id = load<Word>(known->data, 0);
  }
  if (!id) add_after_its_like({Biff::format, pack<Word>(unused) + code});

  const std::vector<Record*> styles = all(Biff::xf);
  require_intact(style < styles.size());
  std::string data = styles[style]->data;
  constexpr int overrides_format = 4;
  patch<Word>(data, 2, id.value_or(unused));
  patch<Byte>(data, 9, load<Byte>(data, 9) | overrides_format);
  return add_style(std::move(data));
}

Long XlsGlobals::add_text(const std::string& text) {
  constexpr std::size_t most_known = 10'000, longest_known = 100;
  ++text_uses_;
  if (const auto known = known_texts_.find(text); known != known_texts_.end()) return known->second;
  if (known_texts_.size() < most_known && text.size() <= longest_known) known_texts_.emplace(text, text_count_);

  const std::u16string units = to_utf16(text);
  const bool is_wide = std::ranges::any_of(units, [](char16_t unit) { return unit > 0xFF; });
  // A record may end neither before a text's first character nor within a pair of surrogates.
  if (open_text_record_.size() + 7 > max_record_bytes) end_text_record();
  open_text_record_ += pack<Word>(units.size()) + pack<Byte>(is_wide);
  for (const char16_t unit : units) {
    const std::size_t needed = !is_wide ? 1 : is_high_surrogate(unit) ? 4 : 2;
    if (open_text_record_.size() + needed > max_record_bytes) {
      end_text_record();
      open_text_record_ = pack<Byte>(is_wide);
    }
    open_text_record_ += static_cast<char>(unit);
    if (is_wide) open_text_record_ += static_cast<char>(unit >> 8);
  }
  return text_count_++;
}

void XlsGlobals::end_text_record() {
  if (first_text_record_.empty()) {
    first_text_record_ = open_text_record_;
  } else {
    text_continuations_.append(Record{Biff::continuation, open_text_record_}.bytes());
  }
  open_text_record_.clear();
}

void XlsGlobals::write(const std::vector<std::uint64_t>& offsets, Spool& stream) {
  end_text_record();
  patch<Long>(first_text_record_, 0, text_uses_, text_count_);
  all(Biff::sst).front()->data = first_text_record_;
  records_.push_back({Biff::eof});

  std::uint64_t size = text_continuations_.size();
  for (const Record& record : records_) size += record.bytes().size();
  const std::vector<Record*> sheets = all(Biff::bound_sheet);
  for (std::size_t sheet = 0; sheet < sheets.size(); ++sheet)
    patch<Long>(sheets[sheet]->data, 0, size + offsets[sheet]);
  for (const Record& record : records_) {
    stream.append(record.bytes());
    if (record.type == Biff::sst) stream.append(text_continuations_);
  }
}

}  // namespace samovar::engine::sheets
