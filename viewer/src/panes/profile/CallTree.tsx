/** A profile's call tree, top-down or bottom-up. */
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type CallNode, hasChildren, missingWeight } from '../../profile/tree';
import { keptTree, loadTree, savedTree, type Tree, wantedTreeName } from '../../state/callTree';
import { isBottomUp, profile, showFunction } from '../../state/profile';
import { classes, useLatest } from '../parts/hooks';
import { centreRow, revealRow, VirtualList, visibleRange } from '../parts/VirtualList';
import { type Outline, useOutline } from './outline';
import { NoSamples, ProfileScope } from './ProfileScope';
import { WeightCells, WeightHeading } from './Weights';

/** Far down a stack, all rows move left by a multiple of this many levels, so that their names stay in sight. */
const INDENT_STEP = 8;

const MEANINGS = {
  topDown: { total: 'This call, with all that it calls', own: 'This call, without what it calls' },
  bottomUp: {
    total: 'The function with all that it calls, wherever it was called',
    own: 'The function without what it calls. For a caller below it: the part of that which came through the caller',
  },
};

function weightsOf(node: CallNode, bottomUp: boolean): { total: number | undefined; own: number } {
  if (!bottomUp || !node.parent) return node;
  return { total: node.functionTotal, own: node.total };
}

interface RowProps {
  node: CallNode;
  tree: Tree;
  outline: Outline;
  indent: number;
}

function NodeRow({ node, tree, outline, indent }: RowProps): JSX.Element {
  const { total, own } = weightsOf(node, tree.request.bottomUp);
  const onClick = (): void => {
    outline.moveTo(node);
    showFunction(node);
  };
  const onArrowClick = (event: MouseEvent): void => {
    event.stopPropagation();
    outline.moveTo(node);
    outline.toggle(node);
  };
  return (
    <div
      id={node === outline.current ? 'current-call' : undefined}
      class={classes('row', node === outline.current && 'selected')}
      role="treeitem"
      aria-level={node.depth + 1}
      aria-selected={node === outline.current}
      aria-expanded={hasChildren(node) ? outline.opened.has(node) : undefined}
      onClick={onClick}
      onDblClick={() => outline.toggle(node)}
    >
      <WeightCells weight={total} whole={tree.root.total} />
      <WeightCells weight={own} whole={tree.root.total} />
      <span
        class="twisty"
        style={{ '--indent': indent }}
        onClick={onArrowClick}
        onDblClick={(event) => event.stopPropagation()}
      />
      <span
        class={classes('clipped call-name', node.isOwnCode && 'own-code')}
        title={[node.name, node.image].filter(Boolean).join('\n')}
      >
        {node.name}
      </span>
      {node.isInlined && <span class="remark dim">inlined</span>}
      <span class="clipped dim call-image">{node.image}</span>
    </div>
  );
}

/** Stands for the children that have not been fetched, or that are more than the program lists. */
function RestRow({ node, tree, outline, indent }: RowProps): JSX.Element {
  const weight = missingWeight(node);
  const { bottomUp } = tree.request;
  return (
    <div class="row rest" onClick={() => void outline.open(node)}>
      <WeightCells weight={bottomUp ? undefined : weight} whole={tree.root.total} />
      <WeightCells weight={bottomUp ? weight : undefined} whole={tree.root.total} />
      <span class="twisty" style={{ '--indent': indent }} />
      <span class="dim">{node.wasFocus ? 'lighter ones, too many to list' : 'show lighter ones'}</span>
    </div>
  );
}

function Rows({ tree }: { tree: Tree }): JSX.Element {
  const outline = useOutline(tree);
  const { rows, current } = outline;
  const viewport = { scroll: tree.scroll, height: useSignal(0) };
  const isMeasured = viewport.height.value > 0;
  const currentRow = (): number => rows.findIndex(({ node }) => node === current);
  useLayoutEffect(() => {
    if (isMeasured && !tree.hasPlace) centreRow(viewport, currentRow());
    tree.hasPlace ||= isMeasured;
  }, [isMeasured]);
  // Only a move scrolls, so that a tree which comes back stays where it was left.
  const revealed = useRef(current);
  useLayoutEffect(() => {
    if (current !== revealed.current) revealRow(viewport, currentRow());
    revealed.current = current;
  }, [current]);

  const { first, end } = visibleRange(viewport, rows.length);
  const leastDepth = Math.min(...rows.slice(first, end).map(({ node }) => node.depth));
  const hiddenLevels = Math.floor(leastDepth / INDENT_STEP) * INDENT_STEP;
  const renderRow = (index: number): JSX.Element => {
    const { node, isRest } = rows[index] ?? { node: tree.root, isRest: false };
    const Row = isRest ? RestRow : NodeRow;
    const indent = node.depth + Number(isRest) - hiddenLevels;
    return <Row key={index} node={node} tree={tree} outline={outline} indent={indent} />;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (outline.onKey(event.key, Math.max(end - first - 1, 1))) event.preventDefault();
  };
  const meanings = tree.request.bottomUp ? MEANINGS.bottomUp : MEANINGS.topDown;
  const heading = (
    <>
      <WeightHeading name="total" meaning={meanings.total} />
      <WeightHeading name="own" meaning={meanings.own} />
      <span class="cell">{tree.request.bottomUp ? 'function, then its callers' : 'function, then what it calls'}</span>
      <span class="call-image">image</span>
    </>
  );
  return (
    <div
      class="call-tree"
      role="tree"
      aria-label="Call tree"
      aria-activedescendant="current-call"
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <VirtualList
        viewport={viewport}
        count={rows.length}
        heading={heading}
        row={renderRow}
        style={{ minWidth: 420 }}
      />
    </div>
  );
}

export function CallTree(): JSX.Element {
  const [kept, bottomUp] = [keptTree.value, isBottomUp.value];
  // The profile says whether "only running" applies, so a tree must wait for it.
  const isReady = profile.value !== undefined;
  const latest = useLatest(
    async () => (isReady ? loadTree() : undefined),
    [isReady, wantedTreeName.value, savedTree.value, kept],
  );
  const tree = kept ?? latest;
  return (
    <div class="pane profile">
      <div class="bar">
        <button aria-pressed={!bottomUp} onClick={() => (isBottomUp.value = false)}>
          top-down
        </button>
        <button aria-pressed={bottomUp} onClick={() => (isBottomUp.value = true)}>
          bottom-up
        </button>
        <ProfileScope />
      </div>
      {tree && (tree.root.total > 0 ? <Rows key={tree} tree={tree} /> : <NoSamples />)}
    </div>
  );
}
