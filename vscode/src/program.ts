/** One `tickscope serve --stdio`. It answers in order, and each message follows its 32-bit length. */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { splitReply } from '../../viewer/src/protocol/reply';
import type { Command } from './settings';

const KEPT_ERROR_LETTERS = 2000;

export class Program {
  /** Gets the coming reply to each request. */
  onRequest: ((reply: Promise<unknown>) => void) | undefined;
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly waiting: { resolve: (reply: Uint8Array) => void; reject: (error: Error) => void }[] = [];
  private pieces: Buffer[] = [];
  private errorText = '';
  private ending: Error | undefined;

  constructor({ launcher, flags }: Command) {
    this.process = spawn(launcher.executable, [...launcher.leading, 'serve', '--stdio', ...flags], {
      env: { ...process.env, ...launcher.variables },
      windowsHide: true,
    });
    this.process.stdout.on('data', (piece: Buffer) => this.receive(piece));
    this.process.stderr.on(
      'data',
      (piece: Buffer) => (this.errorText = (this.errorText + piece.toString()).slice(-KEPT_ERROR_LETTERS)),
    );
    this.process.stdin.on('error', () => undefined); // "close" says why
    this.process.on('error', ({ message }) =>
      this.end(`Cannot run ${launcher.executable}: ${message}. Check the setting tickscope.program.`),
    );
    this.process.on('close', (status, signal) =>
      this.end(
        `Tickscope ended (${signal ?? `status ${status}`}). ${this.errorText.trim() || 'Open the trace again.'}`,
      ),
    );
  }

  send(request: string): Promise<Uint8Array> {
    if (this.ending) return Promise.reject(this.ending);
    const body = Buffer.from(request);
    const length = Buffer.alloc(4);
    length.writeUInt32LE(body.length);
    this.process.stdin.write(Buffer.concat([length, body]));
    const reply = new Promise<Uint8Array>((resolve, reject) => this.waiting.push({ resolve, reject }));
    this.onRequest?.(reply);
    return reply;
  }

  /** For the extension's own requests. Throws the program's error. */
  async ask<Members>(request: object): Promise<Members> {
    const { members } = splitReply<Members>(await this.send(JSON.stringify(request)));
    if (members.error) throw new Error(members.error);
    return members;
  }

  stop(why: string): void {
    this.end(why);
    this.process.kill();
  }

  private end(why: string): void {
    const ending = (this.ending ??= new Error(why));
    for (const { reject } of this.waiting.splice(0)) reject(ending);
  }

  private receive(piece: Buffer): void {
    this.pieces.push(piece);
    let held = this.pieces.reduce((sum, each) => sum + each.length, 0);
    while (held >= 4) {
      const end = 4 + Buffer.concat(this.pieces, 4).readUInt32LE();
      if (held < end) return;
      const all = Buffer.concat(this.pieces);
      // A plain copy: a Buffer does not reach the webview as bytes.
      this.waiting.shift()?.resolve(new Uint8Array(all.subarray(4, end)));
      this.pieces = [all.subarray(end)];
      held -= end;
    }
  }
}
