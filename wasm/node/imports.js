// Emscripten links these into the engine. host.h declares them, and main.ts gives the engine its `host`.
/* global addToLibrary, Module, ERRNO_CODES, HEAP32, HEAPU8, UTF8ToString, stringToNewUTF8 */
addToLibrary({
  host_terminal_columns: (descriptor) => Module.host.terminalColumns(descriptor),
  host_process_id: () => Module.host.processId,
  host_process_exists: (id) => Module.host.processExists(id),
  host_wait_briefly: () => Module.host.waitBriefly(),
  host_is_windows: () => Module.host.isWindows,

  host_resolve__sig: 'ppp',
  host_resolve__deps: ['$ERRNO_CODES', '$stringToNewUTF8'],
  host_resolve: (path, problem) => {
    try {
      return stringToNewUTF8(Module.host.resolve(UTF8ToString(path)));
    } catch (error) {
      HEAP32[problem >>> 2] = ERRNO_CODES[error.code] ?? ERRNO_CODES.EIO;
      return 0;
    }
  },

  host_listen: (port, opensBrowser) => Module.host.listen(port, opensBrowser !== 0),
  host_respond__sig: 'vippp',
  host_respond: (status, headers, body, size) =>
    Module.host.respond(status, UTF8ToString(headers), HEAPU8.slice(body, body + size)),
});
