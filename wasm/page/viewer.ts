/** What the page uses of the viewer. It is bundled apart, so that each trace gets a fresh copy (built.d.ts). */
export { wantedView } from '../../viewer/src/protocol/client';
export { startViewer } from '../../viewer/src/start';
export { status } from '../../viewer/src/state/trace';
