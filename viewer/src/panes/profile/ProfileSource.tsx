/** The source file of the picked function, with the weight of each line. */
import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { fileName } from '../../code/listing';
import { ask } from '../../protocol/client';
import type { LineWeight } from '../../protocol/types';
import { pickedFunction, profileScope } from '../../state/profile';
import { editLine, LineText, type Text, textOf } from '../code/SourceText';
import { classes, useLatest } from '../parts/hooks';
import { centreRow, VirtualList } from '../parts/VirtualList';
import { WeightCell, WeightHeading } from './Weights';

interface WeighedFile {
  text: Text;
  /** The function's busiest. */
  line: number;
  weights: Map<number, LineWeight>;
  whole: number;
}

/** Lines with samples are listed even where the text has no such line, or is missing. */
function lineNumbers({ text, weights }: WeighedFile): number[] {
  const numbers = new Set([...(text.lines ?? []).map((_, index) => index + 1), ...weights.keys()]);
  return [...numbers].sort((a, b) => a - b);
}

function Lines({ file }: { file: WeighedFile }): JSX.Element {
  const { text, weights, whole } = file;
  const viewport = { scroll: useSignal(0), height: useSignal(0) };
  const numbers = useMemo(() => lineNumbers(file), [file]);
  useEffect(() => centreRow(viewport, numbers.indexOf(file.line)), [file, viewport.height.value > 0]);
  const renderRow = (index: number): JSX.Element => {
    const line = numbers[index] ?? 0;
    const weight = weights.get(line);
    return (
      <div
        key={line}
        data-line={line}
        class={classes('row', line === file.line && 'selected')}
        onDblClick={() => editLine(text, line)}
      >
        <WeightCell weight={weight?.total} whole={whole} />
        <WeightCell weight={weight?.own} whole={whole} />
        <LineText text={text} line={line} isUsed={weight !== undefined} />
        {!text.lines?.[line - 1] && <span class="dim">{weight?.function}</span>}
      </div>
    );
  };
  const heading = (
    <>
      <WeightHeading name="total" meaning="The line with all that it calls" />
      <WeightHeading name="own" meaning="The line without what it calls" />
    </>
  );
  const minWidth = `calc(${text.lines ? text.letters : 60}ch + 240px)`;
  return (
    <VirtualList viewport={viewport} count={numbers.length} heading={heading} row={renderRow} style={{ minWidth }} />
  );
}

export function ProfileSource(): JSX.Element {
  const [picked, scope] = [pickedFunction.value, profileScope.value];
  const shown = useLatest(async () => {
    const reply = await ask('profileLines', { ...scope, function: picked?.key });
    const name = picked && (picked.name ?? reply?.name ?? 'that function');
    if (reply?.file === undefined) return reply && { name };
    const weights = new Map(reply.lines?.map((weight) => [weight.line, weight]));
    const file = { text: textOf(reply.file, reply), line: reply.line ?? 0, weights, whole: reply.weight };
    return { name, file };
  }, [picked?.key, scope]);
  if (!shown) return <div class="pane source" />;
  const { name, file } = shown;
  if (!file)
    return (
      <p class="nothing">
        These samples have no source lines for {name ?? "the program's own code"}. Lines come from debug information:
        build with it, and keep the dSYM for Instruments or for --symbols.
      </p>
    );
  return (
    <div class="pane source">
      <div class="bar">
        <b title={file.text.path}>{fileName(file.text.path)}</b>
        <span class="dim origin">{file.text.origin}</span>
        <span class="clipped" title={name}>
          {name}
        </span>
      </div>
      {file.text.missing && <p class="caution missing">{file.text.missing}</p>}
      <Lines file={file} />
    </div>
  );
}
