/** Light or dark, as the editor or else the system says. */
import { signal } from '@preact/signals';

export const isDark = signal(false);
export const pixelRatio = signal(window.devicePixelRatio);

function followPixelRatio(): void {
  pixelRatio.value = window.devicePixelRatio;
  matchMedia(`(resolution: ${window.devicePixelRatio}dppx)`).addEventListener('change', followPixelRatio, {
    once: true,
  });
}

export function followTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const update = (): void => {
    const editorTheme = document.body.dataset.vscodeThemeKind;
    const dark = editorTheme ? !editorTheme.includes('light') : system.matches;
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    isDark.value = dark;
  };
  system.addEventListener('change', update);
  new MutationObserver(update).observe(document.body, { attributeFilter: ['data-vscode-theme-kind'] });
  update();
  followPixelRatio();
}
