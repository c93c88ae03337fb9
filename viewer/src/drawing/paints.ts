/** From a style to the colours that are drawn. The timeline and its legend both go by this. */
import type { JSX } from 'preact';
import type { Style } from '../protocol/types';
import { legibleFill, mix, textOn } from './colors';
import { CATEGORY_LOOKS, LOOKS, type Shape } from './looks';

export type Preset = 'default' | 'att';

/** What decides the colours. */
export interface Scheme {
  isDark: boolean;
  preset: Preset;
  /** The user's own, by the style's name. */
  own: ReadonlyMap<string, string>;
}

/** A bar from top to bottom. An edge without a colour is left empty. */
export interface Paint {
  top?: string;
  body: string;
  bottom?: string;
  text: string;
}

/** In pixels. A lower bar has no room for edges, and is all body. */
export const LEAST_EDGED_HEIGHT = 8;
export const edgeOf = (height: number): number =>
  height < LEAST_EDGED_HEIGHT ? 0 : Math.min(Math.round(height / 7), 4);

/** How much of a colour is in its tint. */
const STALL_SHARE = 0.48;
const BARRIER_SHARE = 0.14;

const isOfPreset = (name: string, { preset }: Scheme): boolean =>
  preset === 'att' && (CATEGORY_LOOKS.has(name) || name === 'stall');

/** The user's own colours and a preset's are kept exactly; ours suit the theme. */
export function colorFor({ name, color }: Pick<Style, 'name' | 'color'>, scheme: Scheme): string {
  const own = scheme.own.get(name);
  if (own) return own;
  if (isOfPreset(name, scheme)) return color;
  const look = LOOKS.get(name);
  if (look) return scheme.isDark ? look.dark : look.light;
  return legibleFill(color, scheme.isDark);
}

export const shapeFor = (name: string, scheme: Scheme): Shape =>
  isOfPreset(name, scheme) ? 'solid' : (LOOKS.get(name)?.shape ?? 'solid');

const tintOf = (color: string, share: number, isDark: boolean): string =>
  mix(isDark ? '#17191d' : '#ffffff', color, share);

export function paintOf(color: string, shape: Shape, stallLine: string, isDark: boolean): Paint {
  const body = shape === 'railed' ? tintOf(color, BARRIER_SHARE, isDark) : color;
  const text = textOn(body);
  if (shape === 'slim') return { body, text };
  if (shape === 'underlined') return { top: body, body, bottom: stallLine, text };
  return { top: color, body, bottom: color, text };
}

/** For the time in which an instruction of this colour could not issue. */
export const stalledPaintOf = (color: string, stallLine: string, isDark: boolean): Paint =>
  paintOf(tintOf(color, STALL_SHARE, isDark), 'underlined', stallLine, isDark);

/** For an element whose borders above and below are transparent, and are not under its background. */
export const cssOfPaint = ({ top, body, bottom }: Paint): JSX.CSSProperties => ({
  backgroundColor: body,
  borderTopColor: top,
  borderBottomColor: bottom,
});
