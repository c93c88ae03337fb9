/** What bundle.mjs makes for the page's script. */
// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- such declarations cannot be imported
/// <reference path="../../viewer/src/code/prism-core.d.ts" />

declare module 'built:facts' {
  export const version: string;
  /** Of all that is compiled into the page. */
  export const licenses: string;
}

declare module 'built:worker' {
  /** The text of engine/worker.ts, bundled. */
  export const workerScript: string;
}

declare module 'built:viewer' {
  /** Runs the viewer's modules anew, so that nothing of an earlier trace is left in their state. */
  export function newViewer(): typeof import('./viewer');
}
