import { type EditorApi, editorHost } from './protocol/editorHost';
import { servedHost } from './protocol/servedHost';
import { startViewer } from './start';

declare const acquireVsCodeApi: (() => EditorApi) | undefined;

startViewer(typeof acquireVsCodeApi === 'function' ? editorHost(acquireVsCodeApi()) : servedHost(), document.body);
