#include <algorithm>
#include <exception>

#include <libxml/xmlreader.h>
#include <zlib.h>

#include "engine/files/digest.h"
#include "engine/files/input_file.h"
#include "engine/steps/transform/calculator/function.h"
#include "meta/text.h"

// In all but CHECK_XML_WELL_FORMED, A is the name of a file.
namespace samovar::engine::calculator {
namespace {

using Text = std::string_view;

class Files {
 public:
  explicit Files(const Call& call) : context_(&call.context), must_exist_(call.file_must_exist) {}

  std::unique_ptr<ByteSource> open(Text name) const {
    return open_input(FileName::parse(name, context_->variables()), context_->session());
  }

  /// Null for a file that cannot be opened, unless the step is set to fail then.
  std::unique_ptr<ByteSource> open_if_there(Text name) const {
    try {
      return open(name);
    } catch (const UserError&) {
      if (must_exist_) throw;
      return nullptr;
    }
  }

 private:
  const StepContext* context_;
  bool must_exist_;
};

template <typename Take>
void for_each_block(ByteSource& file, Take take) {
  std::array<char, 1 << 16> block;
  for (std::size_t size = 0; (size = file.read(block.data(), block.size())) > 0 && take(Text(block.data(), size));) {
  }
}

/// The whole file, or else more than `enough` of it.
void read_start(ByteSource& file, std::size_t enough, std::string& bytes) {
  for_each_block(file, [&](Text block) { return bytes.append(block).size() <= enough; });
}

template <uLong (*Update)(uLong, const Bytef*, z_size_t)>
Kernel checksum(const Call& call) {
  return with_zero_for_null(each_row<Type::integer, Type::string>([files = Files(call)](Text name) -> std::int64_t {
    const auto file = files.open_if_there(name);
    if (!file) return 0;
    uLong sum = Update(0, nullptr, 0);
    for_each_block(*file, [&](Text block) {
      sum = Update(sum, reinterpret_cast<const Bytef*>(block.data()), block.size());
      return true;
    });
    return static_cast<std::int64_t>(sum);
  }));
}

Kernel digest(const Call& call, const char* algorithm) {
  return each_row<Type::string, Type::string>([files = Files(call), algorithm](Text name, std::string& hex) {
    if (const auto file = files.open_if_there(name)) hex = hex_digest(algorithm, *file);
  });
}

Kernel compile_content(const Call& call) {
  return each_row<Type::binary, Type::string>([files = Files(call)](Text name, std::string& bytes) {
    constexpr std::size_t largest = std::size_t{1} << 30;
    read_start(*files.open(name), largest, bytes);
    if (bytes.size() > largest) throw UserError("a file of more than 1 GiB cannot be one value");
  });
}

Text encoding_of(Text start, bool is_cut) {
  if (start.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (std::ranges::all_of(start, [](char byte) { return (byte & 0x80) == 0; })) return "US-ASCII";
  const auto fault = meta::find_invalid_utf8(start);
  // Any bytes can be read as Latin-1, and nothing in them tells one such encoding from another.
  return !fault || (is_cut && *fault + 4 > start.size()) ? "UTF-8" : "ISO-8859-1";
}

Kernel compile_encoding(const Call& call) {
  return each_row<Type::string, Type::string>([files = Files(call)](Text name, std::string& encoding) {
    constexpr std::size_t sample = 4096;
    std::string start;
    read_start(*files.open(name), sample, start);
    encoding = encoding_of(Text(start).substr(0, sample), start.size() > sample);
  });
}

/// Loads no external entity or DTD. `read(buffer, size)` gives the bytes.
template <typename Read>
bool is_well_formed(Read read) {
  struct Input {
    Read read;
    std::exception_ptr failure;
  } input{read};
  const auto callback = [](void* context, char* buffer, int size) {
    Input& from = *static_cast<Input*>(context);
    try {
      return static_cast<int>(from.read(buffer, size));
    } catch (const std::exception&) {
      from.failure = std::current_exception();
      return -1;
    }
  };
  const std::unique_ptr<xmlTextReader, decltype(&xmlFreeTextReader)> reader(
      xmlReaderForIO(callback, nullptr, &input, nullptr, nullptr,
                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING),
      xmlFreeTextReader);
  int status = 1;
  while (status == 1) status = xmlTextReaderRead(reader.get());
  if (input.failure) std::rethrow_exception(input.failure);
  return status == 0;
}

Kernel compile_xml_file_check(const Call& call) {
  return with_zero_for_null(each_row<Type::boolean, Type::string>([files = Files(call)](Text name) {
    const auto file = files.open_if_there(name);
    return file && is_well_formed([&](char* buffer, std::size_t size) { return file->read(buffer, size); });
  }));
}

Kernel compile_xml_check(const Call& /*call*/) {
  return with_zero_for_null(each_row<Type::boolean, Type::binary>([](Text xml) {
    return is_well_formed([&](char* buffer, std::size_t size) {
      size = xml.copy(buffer, size);
      xml.remove_prefix(size);
      return size;
    });
  }));
}

constexpr auto functions = std::to_array<Function>({
    {"CRC32", 1, Type::integer, checksum<crc32_z>},
    {"ADLER32", 1, Type::integer, checksum<adler32_z>},
    {"MD5", 1, Type::string, [](const Call& call) { return digest(call, "MD5"); }},
    {"SHA1", 1, Type::string, [](const Call& call) { return digest(call, "SHA1"); }},
    {"LOAD_FILE_CONTENT_BINARY", 1, Type::binary, compile_content},
    {"GET_FILE_ENCODING", 1, Type::string, compile_encoding},
    {"CHECK_XML_FILE_WELL_FORMED", 1, Type::boolean, compile_xml_file_check},
    {"CHECK_XML_WELL_FORMED", 1, Type::boolean, compile_xml_check},
});

}  // namespace

std::span<const Function> file_functions() { return functions; }

}  // namespace samovar::engine::calculator
