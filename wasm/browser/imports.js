// Emscripten links these into the engine. wasm/session.ts gives it the `host`.
/* global addToLibrary, Module, HEAPU8 */
addToLibrary({
  host_reply__sig: 'vpp',
  host_reply: (bytes, size) => Module.host.reply(HEAPU8.slice(bytes, bytes + size)),
  host_progress: (done, total) => Module.host.progress(done, total),
});
