#include <zlib.h>

#include "engine/files/digest.h"
#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/text/hex.h"
#include "engine/value/java_text.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

enum class Algorithm { crc32, adler32, md5, sha1, sha256 };
enum class Notation { decimal, hexadecimal, binary };

struct Settings {
  Algorithm algorithm = Algorithm::crc32;
  std::string new_field;
  Notation notation = Notation::decimal;
  bool writes_old_hex = true;
  bool spells_null = true;
  std::vector<ListedField> fields;

  void declare(meta::Form& form) {
    form.choice(algorithm, {"checksumtype", "Algorithm"},
                {{"CRC32", Algorithm::crc32},
                 {"ADLER32", Algorithm::adler32},
                 {"MD5", Algorithm::md5},
                 {"SHA-1", Algorithm::sha1},
                 {"SHA-256", Algorithm::sha256}});
    form.list(fields, {"fields/field", "Fields; with none, all", meta::Code{"field_"}});
    form.text(new_field, {"resultfieldName", "New field", meta::Role::new_field});
    form.choice(notation, {"resultType", "Notation of a digest; CRC32 and ADLER32 are Integers"},
                {{"string", Notation::decimal}, {"hexadecimal", Notation::hexadecimal}, {"binary", Notation::binary}});
    form.flag(writes_old_hex, {"compatibilityMode", "The lossy hexadecimal of older versions of Kettle"});
    form.flag(spells_null, {"oldChecksumBehaviour", "A null counts as the word null, not as nothing"});
  }
};

/// Removes a character as Java reads UTF-8, where the start of one that breaks off is one U+FFFD.
char32_t take_as_java(Text& bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  bytes.remove_prefix(1);
  if (lead < 0x80) return lead;
  if (lead < 0xc2 || lead > 0xf4) return U'\uFFFD';
  const int more = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
  char32_t character = lead & (0x3f >> more);
  for (int index = 0; index < more; ++index) {
    const int next = bytes.empty() ? 0 : static_cast<unsigned char>(bytes.front());
    const int least = index > 0 ? 0x80 : lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    if (next < least || next > (index == 0 && lead == 0xf4 ? 0x8f : 0xbf)) return U'\uFFFD';
    character = character << 6 | (next & 0x3f);
    bytes.remove_prefix(1);
  }
  return character >= 0xd800 && character <= 0xdfff ? U'\uFFFD' : character;
}

/// The digest is taken for UTF-8, and the low byte of each UTF-16 unit is written. Users have stored these.
std::string in_old_hex(Text digest) {
  std::string hex;
  while (!digest.empty()) {
    const std::uint32_t character = take_as_java(digest);
    if (character > 0xffff) hex += fmt::format("{:02X}", (character - 0x10000) >> 10 & 0xff);
    hex += fmt::format("{:02X}", character & 0xff);
  }
  return hex;
}

std::string in_decimal(Text digest) {
  std::string text;
  for (const unsigned char byte : digest) text.append(text.empty() ? "" : "-") += std::to_string(byte);
  return text;
}

class CheckSum final : public BatchStep {
 public:
  CheckSum(const Settings& settings, StepContext& context)
      : settings_(settings), columns_(columns_or_all(settings.fields, context.input())) {
    if (settings.new_field.empty()) throw CannotStart("the new field has no name");
    for (const std::size_t column : columns_) {
      const Field& field = context.input()[column];
      Field plain = field.type == Type::string ? field : unformatted(field);
      plain.lazy = false;
      to_text_.push_back(Converter::to_text(plain, context.value_options()));
    }
    if (settings.algorithm >= Algorithm::md5)
      type_ = settings.notation == Notation::binary ? Type::binary : Type::string;
    context.output().add(context.value_options().new_field(context.expand(settings.new_field), type_));
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    std::vector<ColumnPtr> texts;
    texts.reserve(columns_.size());
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const ColumnPtr& values = batch.columns[columns_[index]];
      const Type type = values->type();
      texts.push_back(type == Type::binary  ? values
                      : has_java_text(type) ? java_text(*values)
                                            : to_text_[index](values));
    }
    Column sums(type_);
    std::string joined;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      joined.clear();
      for (std::size_t index = 0; index < texts.size(); ++index)
        append(batch[columns_[index]], *texts[index], row, joined);
      push_sum(joined, sums);
    }
    Batch result = batch;
    result.add(std::move(sums));
    output.emit(std::move(result));
  }

 private:
  void append(const Column& values, const Column& texts, std::size_t row, std::string& joined) const {
    if (values.is_null(row)) {
      if (settings_.spells_null) joined += "null";
      return;
    }
    joined += texts.values<Text>()[row];
    // Java writes only as much of the fraction as it needs.
    while (values.type() == Type::timestamp && joined.ends_with('0') && !joined.ends_with(".0")) joined.pop_back();
  }

  void push_sum(const std::string& bytes, Column& sums) const {
    const Algorithm algorithm = settings_.algorithm;
    if (type_ == Type::integer) {
      const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
      return sums.push(static_cast<std::int64_t>(algorithm == Algorithm::crc32 ? crc32_z(0, data, bytes.size())
                                                                               : adler32_z(1, data, bytes.size())));
    }
    const char* name = algorithm == Algorithm::md5 ? "MD5" : algorithm == Algorithm::sha1 ? "SHA1" : "SHA256";
    std::string digest = digest_of(name, *source_of(bytes));
    if (settings_.notation == Notation::decimal) digest = in_decimal(digest);
    if (settings_.notation == Notation::hexadecimal)
      digest = settings_.writes_old_hex ? in_old_hex(digest) : in_hex(digest);
    sums.push(sums.keep(digest));
  }

  const Settings& settings_;
  Columns columns_;
  std::vector<Converter> to_text_;
  Type type_ = Type::integer;
};

const StepRegistration<CheckSum, Settings> registration({
    .id = "CheckSum",
    .label = "Add a checksum",
    .category = "Transform",
    .summary = "Adds a checksum of some fields' values, joined in UTF-8 without masks or separators.",
});

}  // namespace
}  // namespace samovar::engine
