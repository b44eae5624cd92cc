# cmake -DPAGE=report.html -DOUTPUT=report_template.cpp -P embed_report.cmake
set(bytes "")
if(PAGE)
  file(READ ${PAGE} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
endif()
file(WRITE ${OUTPUT} "#include <string_view>

namespace ifc::command {
std::string_view report_template() {
  static const char page[] = \"${bytes}\";
  return {page, sizeof page - 1};
}
}
")
