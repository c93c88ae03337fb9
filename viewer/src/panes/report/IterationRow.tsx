/** One row of a typical iteration, with its tooltip. */
import { Fragment, type JSX } from 'preact';
import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { clamp } from '../../clamp';
import { drawPassRow, heightOfRow, type RowSize, type Scale } from '../../drawing/iteration';
import { formatShare } from '../../format';
import { type PassRow, type Piece, pieceAt } from '../../iteration/pieces';
import { type Description, describePiece, openPiece } from '../../iteration/subject';
import type { Pass } from '../../protocol/types';
import { classes, useCanvas } from '../parts/hooks';

const POINTER_GAP = 14;
const REACH_PIXELS = 3;

interface Hover {
  piece: Piece;
  x: number;
  y: number;
}

/** A popover, since the report would clip anything else. */
function PieceTooltip({ hover, title, facts }: Description & { hover: Hover }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.showPopover(), []);
  useLayoutEffect(() => {
    if (!box.current) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const fitsBelow = hover.y + POINTER_GAP + offsetHeight <= innerHeight;
    style.left = `${clamp(hover.x + POINTER_GAP, 0, innerWidth - offsetWidth)}px`;
    style.top = `${fitsBelow ? hover.y + POINTER_GAP : hover.y - POINTER_GAP - offsetHeight}px`;
  });
  return (
    <div class="tooltip popup" role="tooltip" popover="manual" ref={box}>
      <div class="slice-title">{title}</div>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </div>
  );
}

function nameOf(pass: Pass, { slot }: PassRow): string {
  return slot ? `slot ${slot.slot}` : `matrix pipe ${formatShare(pass.matrixBusy, pass.cycles)}`;
}

interface Props {
  pass: Pass;
  isBaseline: boolean;
  row: PassRow;
  scale: Scale;
  size: RowSize;
}

export function IterationRow({ pass, isBaseline, row, scale, size }: Props): JSX.Element {
  const [hover, setHover] = useState<Hover>();
  const canvas = useCanvas(useCallback((element) => drawPassRow(element, scale, row, size), [scale, row, size]));
  const pieceUnder = ({ offsetX }: MouseEvent): Piece | undefined => {
    const cyclesPerPixel = scale.cycles / scale.width;
    return pieceAt(row, (offsetX + 0.5) * cyclesPerPixel, REACH_PIXELS * cyclesPerPixel);
  };
  const onPointerMove = (event: PointerEvent): void => {
    const piece = pieceUnder(event);
    setHover(piece && { piece, x: event.clientX, y: event.clientY });
  };
  const onClick = (event: MouseEvent): void => {
    const piece = pieceUnder(event);
    setHover(undefined);
    if (piece) openPiece(pass, row, piece, isBaseline);
  };
  const name = nameOf(pass, row);
  return (
    <div class="pass-row" style={{ height: heightOfRow(size), '--bar': `${size.bar}px` }}>
      <span class={classes('name', row.slot?.slot === pass.slot && 'own')}>{name}</span>
      <canvas
        ref={canvas}
        class={classes(hover && 'pointing')}
        role="img"
        aria-label={[name, ...(row.slot ? row.captions : []).map(({ text }) => text)].join('; ')}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setHover(undefined)}
        onClick={onClick}
      />
      {hover && <PieceTooltip hover={hover} {...describePiece(pass, hover.piece)} />}
    </div>
  );
}
