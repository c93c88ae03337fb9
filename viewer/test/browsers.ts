/** Starts the system's Chromium or Firefox. Neither can look up a host. */
import { execFileSync } from 'node:child_process';
import playwright from 'playwright-core';

let wantsFirefox = false;

/** For all tests of the file that calls it. */
export function useFirefox() {
  wantsFirefox = true;
}

const findProgram = (...names) =>
  execFileSync('sh', ['-c', names.map((name) => `command -v ${name}`).join(' || ')], { encoding: 'utf8' }).trim();

/** The headless shell opens no window for each test, and so takes half the processor time. */
const launchChromium = () =>
  playwright.chromium.launch({
    executablePath: process.env.CHROMIUM ?? findProgram('chromium-headless-shell', 'chromium'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });

/** Playwright's `firefox` needs a patched build. This one drives any, through WebDriver BiDi. */
const launchFirefox = () =>
  playwright._bidiFirefox.launch({
    executablePath: process.env.FIREFOX ?? findProgram('firefox-esr', 'firefox'),
    firefoxUserPrefs: { 'network.dns.disabled': true },
  });

export const launchBrowser = () => (wantsFirefox ? launchFirefox() : launchChromium());
