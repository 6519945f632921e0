// Detonating, firing and laying mines.
import { element, field, numberInput, select, setChoices } from '../ui/dom.js';
import { brief } from '../ui/format.js';
import { pointOf, segment } from './segment.js';

/** @import { Munition } from '../net/protocol.js' */
/** @import { Shell } from '../shell.js' */
/** @import { Tool } from '../ui/toolbar.js' */
/** @import { Pick } from '../view/picking.js' */

const M107 = '2.9.225.2.14.2';
const M830 = '2.2.225.2.13.3';
const M21 = '2.2.225.3.5';

/** A fixed munition that is used against armour or people. @param {Munition} munition */
const isMine = ({ type }) => /^2\.[28]\.\d+\.3\./.test(type);

/** A placed charge or a mine, which no gun fires. @param {Munition} munition */
const isFixed = ({ type }) => type.split('.')[3] === '3';

/** @param {Shell} shell @param {(munition: Munition) => boolean} suits @param {string} usual */
function munitionChoice(shell, suits, usual) {
  const choice = select([]);
  choice.className = 'wide';
  shell.link.on('hello', ({ munitions }) => {
    const chosen = choice.value;
    const distinct = munitions.filter(({ name }, i) => munitions.findIndex((other) => other.name === name) === i);
    const label = (/** @type {Munition} */ { name, tnt }) => (tnt > 0 ? `${name} (${brief(tnt)} kg)` : name);
    setChoices(choice, distinct.filter(suits).map((munition) => [munition.type, label(munition)]));
    // A site's own table may lack the usual one.
    if (!chosen && distinct.some(({ type }) => type === usual)) choice.value = usual;
  });
  return choice;
}

/** @param {Pick} pick */
const targetOf = (pick) => ({ at: pointOf(pick), ...(pick.solid && { z: pick.at[2] }) });

/** @param {Shell} shell @returns {Tool[]} */
export function munitionTools(shell) {
  const charge = munitionChoice(shell, () => true, M107);
  const round = munitionChoice(shell, (munition) => !isFixed(munition), M830);
  return [
    {
      id: 'detonate',
      label: 'Detonate',
      icon: 'M12 3l1.8 5.2L19 6l-2.4 5 4.4 3-5.3.6.3 5.4-4-3.6L8 20l.3-5.4L3 14l4.4-3L5 6l5.2 2.2z',
      hint: 'Click the ground or a wall to set off a charge there.',
      changes: true,
      options: field('Munition', charge),
      click: (pick) => shell.link.ask('detonate', { ...targetOf(pick), munition: charge.value }),
    },
    {
      id: 'fire',
      label: 'Fire',
      icon: 'M12 5a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM12 2v6M12 16v6M2 12h6M16 12h6',
      hint: 'Click a wall or the ground to fire a round at it from where you are.',
      changes: true,
      options: field('Munition', round),
      click: (pick) => shell.link.ask('detonate', { ...targetOf(pick), munition: round.value, from: shell.camera.eye }),
    },
  ];
}

/** @param {Shell} shell @returns {Tool} */
export function minesTool(shell) {
  const mine = munitionChoice(shell, isMine, M21);
  const spacing = numberInput(4, 0.1, 1000);
  return {
    id: 'mines',
    label: 'Lay mines',
    icon: 'M4 17h16v-3a2 2 0 0 0-2-2H6a2 2 0 0 0-2 2zM10 12V9h4v3M2 20h20',
    hint: 'Click the two ends of a row. For one mine, click twice in one place.',
    changes: true,
    options: element('div', {}, field('Mine', mine), field('Spacing (m)', spacing)),
    ...segment(shell, async (from, to) => {
      const { count } = await shell.link.ask('mines', { from, to, spacing: spacing.valueAsNumber, munition: mine.value });
      shell.notify(count === 1 ? 'Laid a mine.' : `Laid ${count} mines.`);
    }),
  };
}
