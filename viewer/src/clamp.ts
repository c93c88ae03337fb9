/** Where the bounds cross, the lower one wins. */
export const clamp = (value: number, least: number, most: number): number => Math.max(Math.min(value, most), least);
