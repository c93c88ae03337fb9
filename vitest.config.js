import process from 'node:process';

export default {
  test: {
    include: ['viewer/test/*.test.ts', 'vscode/test/*.test.ts'],
    globalSetup: 'viewer/test/captures.ts',
    // A worker goes on to the next file with Playwright loaded and compiled. Our own modules are loaded afresh.
    isolate: false,
    setupFiles: 'viewer/test/fresh_modules.ts',
    // Each file runs a browser, and limits are only there to end a hang.
    maxWorkers: 2,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: Number(process.env.WAIT_MS ?? 90_000) } },
  },
};
