/** Light or dark, as the editor or else the system says. */
import { signal } from '@preact/signals';

export const isDark = signal(false);
export const pixelRatio = signal(window.devicePixelRatio);

function followPixelRatio(lifetime?: AbortSignal): void {
  pixelRatio.value = window.devicePixelRatio;
  const resolution = matchMedia(`(resolution: ${window.devicePixelRatio}dppx)`);
  resolution.addEventListener('change', () => followPixelRatio(lifetime), { once: true, signal: lifetime });
}

export function followTheme(lifetime?: AbortSignal): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const update = (): void => {
    const editorTheme = document.body.dataset.vscodeThemeKind;
    const dark = editorTheme ? !editorTheme.includes('light') : system.matches;
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    isDark.value = dark;
  };
  system.addEventListener('change', update, { signal: lifetime });
  const observer = new MutationObserver(update);
  observer.observe(document.body, { attributeFilter: ['data-vscode-theme-kind'] });
  lifetime?.addEventListener('abort', () => observer.disconnect());
  update();
  followPixelRatio(lifetime);
}
