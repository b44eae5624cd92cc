#include "formats/vtk/xml_document.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"

namespace ifc::formats::vtk {
namespace {

/// The place of the underscore that starts the appended data, which is no XML.
std::size_t find_appended_data(std::string_view text) {
  for (std::size_t at = text.find('<'); at != text.npos; at = text.find('<', at + 1)) {
    const std::string_view tag = text.substr(at);
    if (tag.starts_with("<AppendedData")) return text.find('_', text.find('>', at));
    if (tag.starts_with("<!--")) at = std::min(text.find("-->", at), text.size());
  }
  return text.npos;
}

/// The place of the > that ends a tag, which may hold others in its attributes' values.
std::size_t end_of_tag(std::string_view xml, std::size_t at) {
  at = xml.find_first_of("=>", xml.find_first_of(" \t\r\n>", at));
  while (at != xml.npos && xml[at] == '=') {
    at = xml.find_first_of("\"'", at);
    if (at != xml.npos) at = xml.find_first_of("=>", xml.find(xml[at], at + 1));
  }
  return at;
}

/// The parser recurses, and takes far more memory for an element than its text does.
void require_small_tree(std::string_view xml, const std::string& path) {
  constexpr std::size_t kMaxElements = 2'000'000;
  constexpr std::size_t kMaxDepth = 64;
  constexpr std::array<std::array<std::string_view, 2>, 3> kAsides{
      {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}}};
  std::size_t elements = 0;
  std::size_t depth = 0;
  for (std::size_t at = xml.find('<'); at != xml.npos; at = xml.find('<', at)) {
    const std::string_view tag = xml.substr(at);
    const auto* aside = std::find_if(kAsides.begin(), kAsides.end(),
                                     [&](const auto& own) { return tag.starts_with(own[0]); });
    if (aside != kAsides.end()) {
      at = xml.find((*aside)[1], at + (*aside)[0].size());
    } else if (tag.starts_with("<!")) {
      at = xml.find_first_of("[>", at);
      if (at != xml.npos && xml[at] == '[')
        fail(path, " has declarations in its DOCTYPE, which are not supported: delete them");
    } else if (tag.starts_with("</")) {
      at = xml.find('>', at);
      depth -= std::min<std::size_t>(depth, 1);
    } else {
      at = end_of_tag(xml, at);
      if (at != xml.npos && xml[at - 1] != '/' && ++depth > kMaxDepth)
        fail(path, " is past the limit of ", kMaxDepth, " XML elements within each other");
      if (++elements > kMaxElements) {
        fail(path, " is past the limit of ", kMaxElements,
             " XML elements: merge its pieces in ParaView");
      }
    }
  }
}

}  // namespace

std::string_view attribute(const Node* node, const char* name) {
  const auto* found = node == nullptr ? nullptr : node->first_attribute(name);
  return found == nullptr ? "" : std::string_view(found->value(), found->value_size());
}

const Node* child(const Node* node, const char* name) {
  return node == nullptr ? nullptr : node->first_node(name);
}

std::vector<const Node*> children(const Node* node, const char* name) {
  std::vector<const Node*> all;
  for (node = child(node, name); node != nullptr; node = node->next_sibling(name))
    all.push_back(node);
  return all;
}

XmlDocument::XmlDocument(std::string text, const std::string& path)
    : text_(std::move(text)), document_(std::make_unique<rapidxml::xml_document<char>>()) {
  if (const std::size_t mark = find_appended_data(text_); mark != std::string::npos) {
    head_ = text_.substr(0, mark) + "</AppendedData></VTKFile>";
    appended = std::string_view(text_).substr(mark + 1);
  }
  std::string& xml = head_.empty() ? text_ : head_;
  require_small_tree(xml, path);
  try {
    document_->parse<rapidxml::parse_no_data_nodes>(xml.data());
  } catch (const rapidxml::parse_error& error) {
    fail(path, " is cut short, or is not a VTK file: ", error.what(), " at byte ",
         error.where<char>() - xml.data());
  }
  root = document_->first_node("VTKFile");
  if (root == nullptr) fail(path, " is not a VTK file");
}

}  // namespace ifc::formats::vtk
