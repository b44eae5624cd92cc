/* global mergeInto, LibraryManager */
// Tells Emscripten's linker which functions the TypeScript side supplies.
mergeInto(LibraryManager.library, {
  ifc_on_progress: function () {},
  ifc_inflate: function () {},
  ifc_open_json: function () {},
  ifc_next_token: function () {},
  ifc_put_token: function () {},
  ifc_take_json: function () {},
  ifc_write_number: function () {},
});
