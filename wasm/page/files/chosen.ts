/** Lists the files that the user has dropped or picked. None is read here. */
import { Refusal } from '../advice';
import { checkFileCount } from './limits';

export interface ChosenFile {
  /** It starts with the name of the file or folder that was chosen. */
  path: string;
  content: File;
}

/** A dropped file or folder, whichever way the browser gives it. */
type Item = { name: string; file(): Promise<File> } | { name: string; items(): AsyncIterable<Item> };

/** Only Chromium has this, and there entries cannot be read by a page that was opened from the disk. */
interface ItemWithHandle extends DataTransferItem {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
}

interface FolderHandle extends FileSystemHandle {
  values(): AsyncIterable<FileSystemHandle>;
}

export function pickedFiles(list: FileList): ChosenFile[] {
  checkFileCount(list.length);
  return [...list].map((content) => ({ path: content.webkitRelativePath || content.name, content }));
}

function itemOfHandle(handle: FileSystemHandle): Item {
  const { name } = handle;
  if (handle.kind === 'file') return { name, file: () => (handle as FileSystemFileHandle).getFile() };
  async function* items(): AsyncIterable<Item> {
    for await (const inner of (handle as FolderHandle).values()) yield itemOfHandle(inner);
  }
  return { name, items };
}

function itemOfEntry(entry: FileSystemEntry): Item {
  const { name } = entry;
  if (entry.isFile)
    return { name, file: () => new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)) };
  async function* items(): AsyncIterable<Item> {
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    // A reader gives some of the entries at a time, and none at the end.
    for (;;) {
      const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
      if (some.length === 0) return;
      yield* some.map(itemOfEntry);
    }
  }
  return { name, items };
}

/** It takes what it needs of the item before its first `await`, after which the browser withdraws that. */
async function itemOfDrop(dropped: ItemWithHandle): Promise<Item | undefined> {
  const entry = dropped.webkitGetAsEntry();
  if (!entry?.isDirectory) {
    const content = dropped.getAsFile();
    return content ? { name: content.name, file: () => Promise.resolve(content) } : undefined;
  }
  const handle = await dropped.getAsFileSystemHandle?.();
  return handle ? itemOfHandle(handle) : itemOfEntry(entry);
}

/** To be called within the drop event. */
export async function droppedFiles({ items }: DataTransfer): Promise<ChosenFile[]> {
  const dropped = await Promise.all([...items].map(itemOfDrop));
  const found = dropped.flatMap((item) => (item ? [{ path: item.name, item }] : []));
  const files: ChosenFile[] = [];
  // The loop also reaches what it appends.
  for (const { path, item } of found) {
    try {
      if ('file' in item) {
        files.push({ path, content: await item.file() });
        continue;
      }
      for await (const inner of item.items()) {
        found.push({ path: `${path}/${inner.name}`, item: inner });
        checkFileCount(found.length);
      }
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      throw new Refusal(
        `The browser cannot read the dropped ${path} (${error.name}). Choose it with a button instead.`,
      );
    }
  }
  return files;
}
