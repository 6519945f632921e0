// Lists the entities, to be filtered, followed and ridden in.
import { modelOf } from '../scene/catalogue.js';
import { describe, labelOf } from '../scene/entities.js';
import { seatsOf } from '../scene/seats.js';
import { button, element } from './dom.js';
import { settingSwitch } from './switches.js';

/** @import { Entity } from '../net/protocol.js' */
/** @import { Shell } from '../shell.js' */

const MOST_ROWS = 100;
const REFRESH_MS = 500;
const collator = new Intl.Collator(undefined, { numeric: true });

/** Rebuilds a container only when what it shows has changed, and keeps the keyboard's place in it.
 * @param {HTMLElement} container @param {unknown} shown @param {() => HTMLElement[]} build */
function renew(container, shown, build) {
  const signature = JSON.stringify(shown);
  if (container.dataset.shows === signature) return;
  container.dataset.shows = signature;
  const focused = container.querySelector('button:focus')?.getAttribute('value');
  container.replaceChildren(...build());
  [...container.querySelectorAll('button')].find((each) => each.value === focused)?.focus();
}

/** @param {Shell} shell @param {number} seat -1 for outside */
function takeSeat(shell, seat) {
  shell.steer((rig) => {
    rig.seat = Math.max(seat, 0);
    rig.setMode(seat < 0 ? 'follow' : 'seat');
  });
}

class EntitiesPanel {
  id = 'entities';
  label = 'Entities';
  key = 'n';
  #filter = element('input', { type: 'search', placeholder: 'Filter: friendly tank -destroyed', 'aria-label': 'Filter' });
  #followed = element('div');
  #count = element('p', { class: 'quiet' });
  #list = element('div', { class: 'list' });
  #timer = 0;
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
    const switches = [settingSwitch(shell, 'labels', 'Markings', 'm'), settingSwitch(shell, 'clamped', 'Clamp to our ground')];
    this.content = element('div', {}, this.#filter, ...switches, this.#followed, this.#count, this.#list);
    this.#filter.addEventListener('input', () => shell.set({ filter: this.#filter.value }));
    shell.on('settings', () => this.#timer && this.#refresh());
    shell.on('steered', () => this.#timer && this.#showFollowed());
    shell.keys.bind('Views', 'b', 'The followed entity’s next seat', () => this.#nextSeat());
  }

  opened() {
    this.#timer = setInterval(() => this.#refresh(), REFRESH_MS);
    this.#refresh();
  }

  closed() {
    clearInterval(this.#timer);
    this.#timer = 0;
  }

  get #entity() {
    const { rig, world } = this.#shell;
    return rig.attached ? world.entities.find(rig.entity) : undefined;
  }

  #nextSeat() {
    const [entity, { rig }] = [this.#entity, this.#shell];
    if (!entity) return this.#shell.notify('Click an entity first, to follow it.');
    const next = rig.mode === 'seat' ? rig.seat + 1 : 0;
    const seat = seatsOf(modelOf(entity))[next];
    takeSeat(this.#shell, seat ? next : -1);
    this.#shell.notify(seat?.name ?? 'Outside');
  }

  #refresh() {
    const { world, link, settings } = this.#shell;
    const { shown } = world.entities;
    if (this.#filter.value !== settings.filter) this.#filter.value = settings.filter;
    const listed = [...shown].sort((a, b) => collator.compare(labelOf(a), labelOf(b))).slice(0, MOST_ROWS);
    const rest = shown.length > MOST_ROWS ? `; the first ${MOST_ROWS} are listed` : '';
    this.#count.textContent = link.entities.length > 0 ? `${shown.length} of ${link.entities.length} shown${rest}` : 'No entity has been heard.';
    const followed = this.#entity;
    const rows = listed.map((entity) => [entity.id, labelOf(entity), describe(entity), `${entity === followed}`]);
    renew(this.#list, rows, () => rows.map((row) => this.#row(row)));
    this.#showFollowed();
  }

  /** @param {string[]} row */
  #row([id, label, description, followed]) {
    const follow = () => {
      this.#shell.follow(id);
      this.#refresh();
    };
    const row = button(element('span', {}, label), follow, { value: id, title: id, 'aria-pressed': followed });
    row.append(element('span', { class: 'quiet' }, description));
    return row;
  }

  #showFollowed() {
    const [entity, { rig }] = [this.#entity, this.#shell];
    const taken = rig.mode === 'seat' ? rig.seat : -1;
    renew(this.#followed, entity ? [entity.id, labelOf(entity), taken] : null, () => (entity ? this.#seats(entity, taken) : []));
  }

  /** @param {Entity} entity @param {number} taken */
  #seats(entity, taken) {
    const names = ['Outside', ...seatsOf(modelOf(entity)).map(({ name }) => name)];
    const buttons = names.map((name, i) => button(name, () => takeSeat(this.#shell, i - 1), { value: name, 'aria-pressed': `${i - 1 === taken}` }));
    const about = element('p', {}, labelOf(entity), element('span', { class: 'quiet' }, ` ${entity.id}, ${entity.type.join('.')}`));
    return [element('h3', {}, 'Following'), about, element('div', { class: 'row' }, ...buttons)];
  }
}

/** @param {Shell} shell */
export function installEntitiesPanel(shell) {
  shell.addPanel(new EntitiesPanel(shell));
}
