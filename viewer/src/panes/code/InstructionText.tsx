/** An instruction's text, whose mnemonic explains it and whose registers can be followed. */
import type { JSX } from 'preact';
import type { CodeRow } from '../../code/listing';
import { splitInstruction } from '../../code/registers';
import type { Chapter } from '../../code/valueStory';
import type { ImplicitOperand } from '../../protocol/types';
import { implicitOperands, toggleFollowed, value, valueMarks } from '../../state/registers';
import { classes } from '../parts/hooks';
import { cardHandlers } from './RowCard';

/** Of several parts that an operand plays, the first shows. */
const PARTS: Chapter['key'][] = ['written', 'read', 'overwritten'];

export const keepFromRow = (event: Event): void => event.stopPropagation();

interface RowProps {
  row: CodeRow;
  /** Tab reaches the parts of one row only. */
  takesFocus: boolean;
}

function Register({ row, takesFocus, name, operand, use }: RowProps & ImplicitOperand): JSX.Element {
  const marks = valueMarks.value.get(row.label);
  const part = PARTS.find((key) => ((marks?.[key] ?? 0) >> operand) & 1);
  const isOrigin = value.value?.followed.row === row.index && value.value.operand === operand;
  const follow = (): void => toggleFollowed(row.index, operand, name);
  return (
    <span
      class={classes('register', use, part && `marked is-${part}`, isOrigin && 'origin')}
      role="button"
      tabIndex={takesFocus ? 0 : undefined}
      onPointerDown={keepFromRow}
      // An implicit one appears between the two clicks of a double one, which is for the row.
      onClick={({ detail }) => detail <= 1 && follow()}
      onKeyDown={({ key }) => key === 'Enter' && follow()}
    >
      {name}
    </span>
  );
}

export function InstructionText({ row, takesFocus }: RowProps): JSX.Element {
  return (
    <>
      {splitInstruction(row).map(({ text, register, isMnemonic }, index) => {
        if (register) return <Register key={index} row={row} takesFocus={takesFocus} name={text} {...register} />;
        if (!isMnemonic) return text;
        return (
          <span
            key={index}
            class="mnemonic"
            tabIndex={takesFocus ? 0 : undefined}
            {...cardHandlers('instruction', row)}
          >
            {text}
          </span>
        );
      })}
    </>
  );
}

/** Only the selected row shows them. */
export function ImplicitOperands({ row, takesFocus }: RowProps): JSX.Element | null {
  const known = implicitOperands.value;
  if (known?.label !== row.label || !known.operands?.length) return null;
  return (
    <span class="implicit dim" title="Registers that it uses without naming them">
      {known.operands.map((operand) => (
        <Register key={operand.operand} row={row} takesFocus={takesFocus} {...operand} />
      ))}
    </span>
  );
}
