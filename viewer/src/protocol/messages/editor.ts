/** What the viewer and the editor's extension tell each other. */

/** What the user is looking at. `tickscope mcp --selection` reads it as JSON. */
export interface Selection {
  path: string;
  view: number;
  text: string;
}

export interface SourceLine {
  path: string;
  line: number;
}

/** Between the editor's extension and its webview. */
export type ToExtension =
  { id: number; request: string } | { copy: string } | { selection: Selection } | { edit: SourceLine };
export type Reply = { id: number; reply: Uint8Array } | { id: number; failure: string };
export type ToWebview = Reply | { isChanged: true };
