/** Shares the worker's one thread between the viewer's requests and the engine's steps, which cannot be interrupted. */

/** After a long step, the next waits until no request has come for so long. The viewer then has what it can show. */
const MAX_QUIET_MS = 60;
/** Requests that never cease, as from a moving pointer, hold a step back for no longer than this. */
const MAX_DELAY_MS = 1000;

/** Gives the function to call after each request. `step` is false if there was nothing to do. */
export function scheduleSteps(step: () => boolean): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let quietMs = 0;
  let waitsSince: number | undefined;

  function takeStep(): void {
    const start = performance.now();
    const hasWorked = step();
    waitsSince = undefined;
    quietMs = hasWorked ? Math.min(performance.now() - start, MAX_QUIET_MS) : 0;
    if (hasWorked) schedule();
  }

  function schedule(): void {
    waitsSince ??= performance.now();
    if (performance.now() - waitsSince > MAX_DELAY_MS) return;
    clearTimeout(timer);
    timer = setTimeout(takeStep, quietMs);
  }

  return schedule;
}
