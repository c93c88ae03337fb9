/** Sampled stacks. */
import type { SourceReply } from './code';

export interface ProfileThread {
  name: string;
  process: string;
  weight: number;
}

export interface Profile {
  unit: 'ns' | 'samples' | 'cycles';
  /** Some samples are of threads that were not running. */
  hasWaiting: boolean;
  threads: ProfileThread[];
}

export interface ProfileScope {
  from?: number;
  to?: number;
  /** Places in the profile's list. None stands for all. */
  threads: number[];
  onlyRunning: boolean;
}

/** A node of a call tree, which comes after its parent. */
export interface CallRow {
  /** These two hold within one reply. */
  id: number;
  parent: number;
  /** The same in every tree of a profile. */
  key: number;
  name: string;
  total: number;
  /** Of the stacks that end here. */
  own: number;
  /** On the first level of a bottom-up tree: the weight of all stacks with this function. */
  functionTotal?: number;
  /** Only a function has these three. */
  image?: string;
  isInlined?: boolean;
  isOwnCode?: boolean;
}

export interface LineWeight {
  line: number;
  own: number;
  total: number;
  function: string;
}

export interface ProfileQueries {
  profileThreads: [object, Profile];
  /** The nodes from the root along `path`, which lists keys, to the `focus`; and below that all but the lightest.
   * With `find`, the focus is the heaviest node with that key. */
  calls: [ProfileScope & { bottomUp: boolean; path?: number[]; find?: number }, { nodes: CallRow[]; focus: number }];
  /** With the file's text. Without a `function`, it is the busiest file of the program's own code. */
  profileLines: [
    ProfileScope & { function?: number },
    { weight: number; name?: string; file?: string; line?: number; lines?: LineWeight[] } & Partial<SourceReply>,
  ];
}
