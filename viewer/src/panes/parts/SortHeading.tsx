/** A column's heading that sorts its list, by a click, Enter or Space. */
import type { JSX } from 'preact';

export interface Order<Column = number> {
  /** Undefined keeps the rows as they come. */
  sort?: Column;
  descending: boolean;
}

interface Props<Column> extends JSX.HTMLAttributes<HTMLSpanElement> {
  column: Column;
  order: Order<Column>;
  /** The first click puts the greatest first, as suits a cost. */
  startsDescending?: boolean;
  onOrder: (order: Order<Column>) => void;
}

export function SortHeading<Column>(props: Props<Column>): JSX.Element {
  const { column, order, startsDescending = false, onOrder, ...attributes } = props;
  const isSorted = order.sort === column;
  const direction = order.descending ? 'descending' : 'ascending';
  const sort = (): void => onOrder({ sort: column, descending: isSorted ? !order.descending : startsDescending });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    sort();
  };
  return (
    <span
      {...attributes}
      role="columnheader"
      aria-sort={isSorted ? direction : 'none'}
      tabIndex={0}
      onClick={sort}
      onKeyDown={onKeyDown}
    />
  );
}
