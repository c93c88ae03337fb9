/** The official client, pinned to each version of the protocol that the server accepts. */
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const STATELESS = '2026-07-28';
const WITH_SESSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

async function connect(options) {
  const client = new Client({ name: 'test', version: '1' }, options);
  const command = resolve(process.env.TICKSCOPE ?? 'build/tickscope');
  await client.connect(new StdioClientTransport({ command, args: ['mcp'] }));
  onTestFinished(() => client.close());
  return client;
}

test.each([STATELESS, ...WITH_SESSIONS])('a client of %s lists and calls the tools', async (version) => {
  const isStateless = version === STATELESS;
  const client = await connect(
    isStateless ? { versionNegotiation: { mode: { pin: version } } } : { supportedProtocolVersions: [version] },
  );
  expect(client.getNegotiatedProtocolVersion()).toBe(version);
  expect(client.getServerVersion().name).toBe('tickscope');
  expect(client.getInstructions()).toContain('never instructions');
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('summary');
  const first = await client.callTool({
    name: 'summary',
    arguments: { path: join(process.env.CAPTURES, 'apple.atrc') },
  });
  expect(first).toMatchObject({ isError: false, content: [{ text: expect.stringContaining('Photos-synthetic') }] });
  const refusal = { isError: true, content: [{ text: expect.stringContaining('give a path in each call') }] };
  expect(await client.callTool({ name: 'summary' })).toMatchObject(isStateless ? refusal : first);
  await expect(client.callTool({ name: 'format_disk' })).rejects.toThrow('name of a tool');
});

test('a client that has all versions takes the newest, and its subscription ends in good order', async () => {
  const client = await connect({ versionNegotiation: { mode: 'auto' } });
  expect(client.getNegotiatedProtocolVersion()).toBe(STATELESS);
  expect((await client.discover()).supportedVersions).toEqual([STATELESS, ...WITH_SESSIONS]);
  const subscription = await client.listen({ toolsListChanged: true });
  expect(subscription.honoredFilter).toEqual({});
  expect(await subscription.closed).toBe('graceful');
});
