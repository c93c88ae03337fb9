/** Makes the element of a report's block a link, for the mouse and the keyboard. */
import type { JSX } from 'preact';
import type { Block } from '../../protocol/types';
import { leadsSomewhere, openBlock } from '../../state/links';

type LinkProperties = Pick<JSX.HTMLAttributes<HTMLElement>, 'onKeyDown' | 'tabIndex'> & { onClick?: () => void };

export function linkProperties(block: Block): LinkProperties {
  if (!leadsSomewhere(block)) return {};
  const onClick = (): void => openBlock(block);
  return { tabIndex: 0, onClick, onKeyDown: ({ key }) => key === 'Enter' && onClick() };
}
