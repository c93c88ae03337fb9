/** Colours as "#rrggbb", adapted so that they can be seen and read on either theme. */

type Rgb = [number, number, number];

export const rgbOf = (color: string): Rgb => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16)) as Rgb;
const hexOf = (rgb: number[]): string =>
  `#${rgb.map((part) => Math.round(part).toString(16).padStart(2, '0')).join('')}`;

/** Relative luminance, as in WCAG. */
export function luminance(color: string): number {
  const [red = 0, green = 0, blue = 0] = rgbOf(color).map((part) =>
    part <= 10 ? part / 3294.6 : ((part / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Brightens in the colour's own hue as far as that goes, and only then towards white. */
function withLuminance(color: string, least: number, most: number): string {
  let rgb: number[] = rgbOf(color);
  for (let step = 0; step < 100; step++) {
    const now = luminance(hexOf(rgb));
    if (now >= least && now <= most) break;
    const isSaturated = Math.max(...rgb) > 215;
    rgb = rgb.map((part) => (now > most ? part * 0.96 : isSaturated ? part + (255 - part) * 0.05 : part * 1.04 + 1));
  }
  return hexOf(rgb);
}

export const legibleFill = (color: string, isDark: boolean): string =>
  withLuminance(color, isDark ? 0.1 : 0.08, isDark ? 1 : 0.52);
export const legibleText = (color: string, isDark: boolean): string =>
  withLuminance(color, isDark ? 0.3 : 0, isDark ? 1 : 0.15);

/** From nearly the page's colour at a share of 0 to the full colour at 1. Lightness alone tells the shares apart. */
export function shadeOf(color: string, share: number, isDark: boolean): string {
  const full = withLuminance(color, isDark ? 0.35 : 0, isDark ? 1 : 0.15);
  return mix(isDark ? '#24272e' : '#f3f4f6', full, share);
}

/** `share` of the way from one colour to the other. */
export function mix(from: string, to: string, share: number): string {
  const target = rgbOf(to);
  return hexOf(rgbOf(from).map((part, at) => part + share * ((target[at] ?? part) - part)));
}

/** `opacity` goes up to 255. */
export const withOpacity = (color: string, opacity: number): string => color + opacity.toString(16).padStart(2, '0');

export const textOn = (fill: string): string => (luminance(fill) > 0.2 ? '#101114' : '#ffffff');
