#pragma once

#include <memory>
#include <rapidxml/rapidxml.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace ifc::formats::vtk {

using Node = rapidxml::xml_node<char>;

// These take a null node for one that has nothing.

std::string_view attribute(const Node* node, const char* name);
const Node* child(const Node* node, const char* name);
/// Without a name, all of them.
std::vector<const Node*> children(const Node* node, const char* name = nullptr);

/// One of VTK's XML files, parsed. Throws an Error for one that is damaged, or past the limits.
class XmlDocument {
 public:
  XmlDocument(std::string text, const std::string& path);
  XmlDocument(const XmlDocument&) = delete;

  const Node* root;           ///< Its VTKFile.
  std::string_view appended;  ///< The data after the XML.

 private:
  std::string text_, head_;
  std::unique_ptr<rapidxml::xml_document<char>> document_;
};

}  // namespace ifc::formats::vtk
