/** The source files that the listing names. */
import { computed } from '@preact/signals';
import { listing } from './code';

export interface SourceFile {
  path: string;
  instructions: number;
  /** An instruction whose stack names it: the program takes no paths. */
  namedBy: { label: number; depth: number };
}

/** Those with the most instructions first. */
export const sourceFiles = computed(() => {
  const files = new Map<string, SourceFile>();
  for (const { frames, label } of listing.value.byLabel.values())
    frames.forEach(({ file: path }, depth) => {
      const file = files.get(path) ?? { path, instructions: 0, namedBy: { label, depth } };
      if (depth === 0) file.instructions++;
      files.set(path, file);
    });
  return [...files.values()].sort((a, b) => b.instructions - a.instructions);
});
