/** How to start `tickscope`: as a native program, or as the WebAssembly engine in the editor's own Node. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';

export interface Launcher {
  executable: string;
  /** The arguments before Tickscope's own. */
  leading: string[];
  /** What it needs besides the editor's environment. */
  variables: Record<string, string>;
  /** It has no threads, so it answers nothing while it loads or analyses a view. */
  blocks: boolean;
}

export function nativeLauncher(executable: string): Launcher {
  return { executable, leading: [], variables: {}, blocks: false };
}

/** A package for Linux holds the native program, and the universal one the engine. */
export function bundledLauncher(extensionFolder: string): Launcher {
  const native = join(extensionFolder, 'bin', 'tickscope');
  if (existsSync(native)) return nativeLauncher(native);
  return {
    executable: process.execPath,
    leading: [join(extensionFolder, 'engine', 'tickscope.js')],
    // On the desktop that executable is the editor itself, which would otherwise open a window.
    variables: { ELECTRON_RUN_AS_NODE: '1' },
    blocks: true,
  };
}
