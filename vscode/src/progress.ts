/** A notification with a cancel button, while the program keeps the user waiting. The viewer itself shows any error. */
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Status } from '../../viewer/src/protocol/types';
import type { Program } from './program';

const DELAY_MS = 500;
const POLL_MS = 200;
const STOPPED = 'Loading was cancelled. Open the trace again, or set tickscope.maxEvents to load only its start.';

const ignore = (): undefined => undefined;

function isSlow(work: Promise<unknown>): Promise<boolean> {
  return Promise.race([work.catch(ignore).then(() => false), sleep(DELAY_MS, true)]);
}

function notification(name: string): vscode.ProgressOptions {
  return { location: vscode.ProgressLocation.Notification, title: `Tickscope is loading ${name}`, cancellable: true };
}

/** For a program that answers while it loads the first view. What it has loaded stays after a cancel. */
export async function showProgress(name: string, program: Program, opening: Promise<unknown>): Promise<void> {
  let isOpen = false;
  let report: ((share: number) => void) | undefined;
  const loading = (async () => {
    await opening;
    isOpen = true;
    for (
      let status;
      (status = await program.ask<Status>({ query: 'status' })).state === 'loading';
      await sleep(POLL_MS)
    )
      report?.(status.total ? status.done / status.total : 0);
  })().catch(ignore);
  if (!(await isSlow(loading))) return;

  await vscode.window.withProgress(notification(name), (progress, cancellation) => {
    let reported = 0;
    report = (share) => {
      progress.report({ increment: 100 * (share - reported) });
      reported = share;
    };
    cancellation.onCancellationRequested(() =>
      isOpen ? program.ask({ query: 'cancel' }).catch(ignore) : program.stop('Opening was cancelled.'),
    );
    return loading;
  });
}

/** One step often follows another, and the notification should not flicker between them. */
async function waitOutSteps(program: Program, slowReply: Promise<unknown>): Promise<void> {
  let reply = slowReply;
  do {
    await reply.catch(ignore);
    reply = program.send(JSON.stringify({ query: 'status' }));
  } while (await isSlow(reply));
}

/**
 * For a program that answers nothing during a step, so that a late reply is the only sign of one. It can neither tell its
 * progress nor hear a cancel, which therefore ends it.
 */
export function showStalls(name: string, program: Program, opening: Promise<unknown>): void {
  let isShown = false;
  async function watch(reply: Promise<unknown>): Promise<void> {
    if (!(await isSlow(reply)) || isShown) return;
    isShown = true;
    await vscode.window.withProgress(notification(name), (_progress, cancellation) => {
      cancellation.onCancellationRequested(() => program.stop(STOPPED));
      return waitOutSteps(program, reply);
    });
    isShown = false;
  }
  program.onRequest = (reply) => void watch(reply);
  void watch(opening);
}
