/** The engine takes a path that starts with a slash for absolute. So there, C:\runs\a is /C:/runs/a. */
import type { FileSystem } from './types';

const TAKING_PATHS = [
  'lookupPath',
  'stat',
  'open',
  'mkdir',
  'rmdir',
  'readdir',
  'unlink',
  'rename',
  'readlink',
  'chmod',
];

export function toEnginePath(path: string): string {
  return path.replaceAll('\\', '/').replace(/^(?=[a-z]:\/)/i, '/');
}

export function toWindowsPath(path: string): string {
  return path.replace(/^\/([a-z]:)(\/|$)/i, '$1/');
}

export function translatePaths(files: FileSystem): void {
  const translate = (parameter: unknown): unknown =>
    typeof parameter === 'string' ? toWindowsPath(parameter) : parameter;
  for (const name of TAKING_PATHS) {
    const original = files[name]!;
    files[name] = (...parameters) => original(...parameters.map(translate));
  }
}
