#include "engine/steps/spreadsheets/xlsx_package.h"

#include <algorithm>
#include <array>

#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/steps/spreadsheets/cell.h"
#include "engine/text/utf16.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

struct BlankPart {
  std::string_view name;
  std::string_view markup;
};

constexpr auto blank_parts = std::to_array<BlankPart>({
    {"[Content_Types].xml",
     R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
     R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
     R"(<Default Extension="xml" ContentType="application/xml"/><Override PartName="/xl/workbook.xml" )"
     R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>)"},
    {"_rels/.rels", R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">)"
                    R"(<Relationship Id="rId1" Target="xl/workbook.xml" )"
                    R"(Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>)"
                    R"(</Relationships>)"},
    {"xl/workbook.xml",
     R"(<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><workbookPr/><sheets/></workbook>)"},
    {"xl/_rels/workbook.xml.rels",
     R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>)"},
});

std::string key_of(std::string_view part) {
  std::string key(part);
  for (char& letter : key) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return key;
}

const XmlNode* relation_of_type(const XmlNode& relations, std::string_view type) {
  for (const XmlNode& relation : relations.children) {
    if (meta::split(relation.get("Type"), '/').back() == type) return &relation;
  }
  return nullptr;
}

constexpr std::size_t escape_length = 7;

/// The unit that an escape at the front of `text` stands for.
std::optional<char16_t> escape_at(std::u16string_view text) {
  if (text.size() < escape_length || !text.starts_with(u"_x") || text[escape_length - 1] != '_') return std::nullopt;
  const std::string digits = to_utf8(text.substr(2, 4));
  unsigned unit = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, unit, 16).ptr != end) return std::nullopt;
  return static_cast<char16_t>(unit);
}

}  // namespace

XlsxPackage::XlsxPackage(const std::shared_ptr<const ByteStore>& bytes, const std::string& name) {
  if (bytes) zip_.emplace(bytes, name);
  for (std::size_t member = 0; zip_ && member < zip_->members().size(); ++member) {
    if (!zip_->members()[member].is_folder) members_.emplace(key_of(zip_->members()[member].name), member);
  }
  const XmlNode top = has("_rels/.rels") ? tree("_rels/.rels") : XmlNode{};
  const XmlNode* document = relation_of_type(top, "officeDocument");
  if (document == nullptr) throw BadFile("it is a zip file, and not a workbook");
  relations_namespace = document->get("Type").substr(0, document->get("Type").rfind('/'));
  workbook_part = resolve("", document->get("Target"));
  if (workbook_part.ends_with(".bin")) throw BadFile("it is an xlsb workbook; save it as xlsx");
  workbook = tree(workbook_part);
  if (workbook.name != "workbook") throw BadFile("it is a document, and not a workbook");
  relations = tree(relations_of(workbook_part));

  std::map<std::string_view, std::string_view> targets;
  for (const XmlNode& relation : relations.children) targets[relation.get("Id")] = relation.get("Target");
  for (const XmlNode& sheet : workbook["sheets"].children) {
    const auto id =
        std::ranges::find_if(sheet.attributes, [](const auto& pair) { return pair.first.ends_with(":id"); });
    require_intact(id != sheet.attributes.end());
    sheet_parts.push_back(id->second.empty() ? "" : resolve(workbook_part, targets[id->second]));
  }
}

std::vector<std::string> XlsxPackage::parts() const {
  std::vector<std::string> names;
  names.reserve(zip_ ? members_.size() : blank_parts.size());
  for (const auto& [key, member] : members_) names.push_back(zip_->members()[member].name);
  for (std::size_t part = 0; !zip_ && part < blank_parts.size(); ++part) names.emplace_back(blank_parts[part].name);
  return names;
}

bool XlsxPackage::has(std::string_view part) const {
  return zip_ ? members_.contains(key_of(part)) : std::ranges::count(blank_parts, part, &BlankPart::name) > 0;
}

std::unique_ptr<ByteSource> XlsxPackage::bytes(const std::string& part) const {
  if (!has(part)) throw BadFile("its part {} is missing", part);
  if (zip_) return zip_->open(zip_->members()[members_.at(key_of(part))]);
  return source_of(std::string(std::ranges::find(blank_parts, part, &BlankPart::name)->markup));
}

std::string XlsxPackage::relations_of(std::string_view part) {
  const std::size_t name = part.rfind('/') + 1;
  return fmt::format("{}_rels/{}.rels", part.substr(0, name), part.substr(name));
}

std::string XlsxPackage::part_of_type(std::string_view type) const {
  const XmlNode* relation = relation_of_type(relations, type);
  std::string part = relation != nullptr ? resolve(workbook_part, relation->get("Target")) : "";
  return has(part) ? part : "";
}

std::string XlsxPackage::resolve(std::string_view from, std::string_view target) const {
  std::string part(target.starts_with('/') ? "" : from.substr(0, from.rfind('/') + 1));
  for (const std::string_view step : meta::split(target, '/')) {
    if (step == ".." && !part.empty()) {
      part.pop_back();
      part.erase(part.rfind('/') + 1);
    } else if (!step.empty() && step != ".") {
      part.append(step).push_back('/');
    }
  }
  if (!part.empty()) part.pop_back();
  const auto member = members_.find(key_of(part));
  return member != members_.end() ? zip_->members()[member->second].name : part;
}

std::uint32_t index_in(std::string_view attribute) {
  if (attribute.empty()) return 0;
  const auto index = meta::parse_integer<std::uint32_t>(meta::trimmed(attribute));
  require_intact(index.has_value());
  return *index;
}

std::uint32_t place_row(std::string_view reference, std::uint32_t& next) {
  const std::uint32_t row = reference.empty() ? next : index_in(reference) - 1;
  if (row < next || row >= max_rows) throw BadFile("row {} is out of order, or past the last of a sheet", row + 1);
  next = row + 1;
  return row;
}

std::uint32_t place_cell(std::string_view reference, std::uint32_t& next) {
  const std::optional<Address> address = reference.empty() ? Address{0, next} : Address::parse(reference);
  require_intact(address.has_value());
  next = address->column + 1;
  return address->column;
}

std::string with_escapes(std::string_view text) {
  // The noncharacters U+FFFE and U+FFFF start with the last of these.
  const auto may_need_one = [](unsigned char byte) { return byte < ' ' || byte == '_' || byte == 0xEF; };
  if (std::ranges::none_of(text, may_need_one)) return std::string(text);
  const std::u16string units = to_utf16(text);
  std::u16string spelt;
  for (std::u16string_view rest = units; !rest.empty(); rest.remove_prefix(1)) {
    const char16_t unit = rest.front();
    if ((unit < ' ' && unit != '\t' && unit != '\n') || unit >= 0xFFFE || (unit == '_' && rest.starts_with(u"_x"))) {
      spelt += to_utf16(fmt::format("_x{:04X}_", static_cast<unsigned>(unit)));
    } else {
      spelt += unit;
    }
  }
  return to_utf8(spelt);
}

std::string without_escapes(std::string text) {
  if (text.find("_x") == std::string::npos) return text;
  const std::u16string spelt = to_utf16(text);
  std::u16string units;
  for (std::u16string_view rest = spelt; !rest.empty();) {
    const std::optional<char16_t> unit = escape_at(rest);
    units += unit.value_or(rest.front());
    rest.remove_prefix(unit ? escape_length : 1);
  }
  return to_utf8(units);
}

}  // namespace samovar::engine::sheets
