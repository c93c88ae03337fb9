/** Serves the viewer with Node's HTTP server. What it answers is decided in C, as for the native program. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unescape } from 'node:querystring';
import { withBytes, withTexts } from '../engine';
import type { NodeEngine, NodeHost } from './types';

/** As in src/query/query.h. */
const MAX_REQUEST_BYTES = 1 << 20;

function browserCommand(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (BROWSER) return BROWSER;
  if (process.platform === 'darwin') return 'open';
  if (process.platform === 'win32') return 'explorer';
  return DISPLAY || WAYLAND_DISPLAY ? 'xdg-open' : undefined;
}

function openBrowser(url: string): boolean {
  const command = browserCommand();
  if (!command) return false;
  // Detached, so that Ctrl+C does not end it too.
  const browser = spawn(command, [url], { detached: true, stdio: 'ignore' });
  browser.on('error', () => undefined); // it then has no process id
  browser.unref();
  return browser.pid !== undefined;
}

/** Undefined if it is too long, or the client has gone. */
async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const pieces: Buffer[] = [];
  let size = 0;
  try {
    for await (const piece of request as AsyncIterable<Buffer>) {
      size += piece.length;
      if (size > MAX_REQUEST_BYTES) return undefined;
      pieces.push(piece);
    }
  } catch {
    return undefined;
  }
  return Buffer.concat(pieces);
}

class Site {
  private isStepping = false;

  constructor(
    private readonly engine: NodeEngine,
    private readonly host: NodeHost,
  ) {}

  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { engine } = this;
    const path = unescape(request.url?.split('?')[0] ?? '');
    const head = [request.method, path, request.headers.host, request.headers.origin];
    this.respondTo(response);
    const isRefused = withTexts(engine, head, (...texts) =>
      engine._view_refuses(texts[0]!, texts[1]!, texts[2]!, texts[3]!),
    );
    const body = isRefused ? undefined : await readBody(request);
    if (body) {
      this.respondTo(response);
      withTexts(engine, [path], (text) =>
        withBytes(engine, body, (copy) => engine._view_answer(text, copy, body.length)),
      );
      this.takeSteps();
    }
    if (!response.writableEnded) response.destroy();
  }

  private respondTo(response: ServerResponse): void {
    this.host.respond = (status, headers, body) => {
      for (const line of headers.split('\n')) {
        const colon = line.indexOf(': ');
        response.setHeader(line.slice(0, colon), line.slice(colon + ': '.length));
      }
      response.statusCode = status;
      response.end(body);
    };
  }

  /** Requests that have come in are answered between two steps. */
  private takeSteps(): void {
    if (this.isStepping) return;
    this.isStepping = true;
    setImmediate(() => {
      this.isStepping = false;
      if (this.engine._view_step()) this.takeSteps();
    });
  }
}

export async function serveViewer(
  engine: NodeEngine,
  host: NodeHost,
  port: number,
  opensBrowser: boolean,
): Promise<void> {
  const site = new Site(engine, host);
  const server = createServer((request, response) => void site.handle(request, response));
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    throw new Error(`cannot listen on 127.0.0.1 port ${port}: ${(error as Error).message}. Try --port 0`);
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(engine._view_end()));
  const url = engine._view_url((server.address() as AddressInfo).port);
  engine._view_announce(url, opensBrowser && openBrowser(engine.UTF8ToString(url)));
}
