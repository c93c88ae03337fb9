/** The scripts that Emscripten writes. The bundlers map these names to engine.cjs in the build's folders. */

declare module 'browser-engine' {
  import type { EngineSetup } from 'wasm/engine';
  import type { BrowserEngine, BrowserHost } from 'wasm/session';
  export default function createEngine(setup: EngineSetup<BrowserEngine, BrowserHost>): Promise<BrowserEngine>;
}

declare module 'node-engine' {
  import type { EngineSetup } from 'wasm/engine';
  import type { NodeEngine, NodeHost } from 'wasm/node/types';
  export default function createEngine(setup: EngineSetup<NodeEngine, NodeHost>): Promise<NodeEngine>;
}
