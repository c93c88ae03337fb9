/** `tickscope mcp`, through the official client. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export async function connect(...flags) {
  const client = new Client({ name: 'test', version: '1' });
  const command = resolve(process.env.TICKSCOPE ?? 'build/tickscope');
  await client.connect(new StdioClientTransport({ command, args: ['mcp', ...flags] }));
  onTestFinished(() => client.close());
  /** The answer's text, after "failed: " if it is an error. */
  async function ask(name, members = {}) {
    const { content, isError } = await client.callTool({ name, arguments: members }, undefined, { timeout: 300_000 });
    return `${isError ? 'failed: ' : ''}${content[0].text}`;
  }
  return { client, ask };
}
