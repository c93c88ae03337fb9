/** A profile's flame graph. The program sends only what is wide enough to see below the focus. */
import type { JSX } from 'preact';
import { type CallNode, graft, pathOf } from '../../profile/tree';
import { ask } from '../../protocol/client';
import { flamePlace, PROFILE_FLAME } from '../../state/flames';
import { formatWeight, pickedFunction, profileScope, showFunction } from '../../state/profile';
import { classes, useLatest } from '../parts/hooks';
import { FlameGraph } from './FlameGraph';
import { NoSamples, ProfileScope } from './ProfileScope';

function remarkOn({ image, isInlined, own }: CallNode): string {
  const remarks = [image, isInlined && 'inlined', own > 0 && `own ${formatWeight(own)}`];
  return remarks.filter(Boolean).join(', ');
}

export function ProfileFlame(): JSX.Element {
  const place = flamePlace(PROFILE_FLAME);
  const path = place.focus.value;
  const scope = profileScope.value;
  const focus = useLatest(async () => {
    const reply = await ask('calls', { ...scope, bottomUp: false, path });
    return reply && graft(undefined, reply);
  }, [scope, path]);
  const onClick = (node: CallNode): void => {
    place.focus.value = pathOf(node);
    showFunction(node);
  };
  const picked = pickedFunction.value?.key;
  const classOf = ({ key, image, isOwnCode }: CallNode): string =>
    classes(image !== undefined && key === picked && 'current', !isOwnCode && 'muted');
  return (
    <div class="pane profile">
      <div class="bar">
        <ProfileScope />
        <span class="spacer" />
        <span class="dim clipped advice">Click to zoom in or out. Libraries and bare addresses are pale.</span>
      </div>
      {focus?.total === 0 && <NoSamples />}
      {focus && focus.total > 0 && (
        <FlameGraph
          focus={focus}
          scroll={place.scroll}
          format={formatWeight}
          remarkOn={remarkOn}
          classOf={classOf}
          onClick={onClick}
        />
      )}
    </div>
  );
}
