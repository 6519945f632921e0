// The site at a glance: whether its peers agree, what DIS brings, and what runs there.
import { element, table } from '../ui/dom.js';
import { repeat } from '../ui/repeat.js';

/** @import { Child } from '../ui/dom.js' */

/**
 * Parts of what each service says of itself, as in `dtctl status --json`.
 * @typedef {{service: string, pid: number, clients: {name: string, pid: number, behind: boolean}[]}} Service
 * @typedef {{address: string, state: string, reason: string | null}} Peer
 * @typedef {Service & {mode: string, peers: Peer[], roles: {name: string, held: boolean}[],
 *   ground: {tiles: number, max_tiles: number, records: number, max_records: number},
 *   journal: {trouble: string | null}, replication: {diverged: string | null}}} GroundService
 * @typedef {Service & {dis: {address: string, exercise: number, frozen: boolean},
 *   heard: Record<string, number>, sent: {pdus: number}, entities: {present: number}}} EntityService
 * @typedef {{terrain: GroundService | null, fluid: GroundService | null, entities: EntityService | null}} Overview
 */

const PAUSE_MS = 1000;
const ALWAYS_COUNTED = ['pdus', 'entity_states', 'fires', 'detonations'];

/** The sign says as much as the colour. @param {boolean} well @param {string} text */
const verdict = (well, text) => element('span', { class: well ? 'good' : 'bad' }, `${well ? '●' : '▲'} ${text}`);

/** @param {number} count */
const counted = (count) => count.toLocaleString('en');

/** @param {string} title @param {Child[][]} rows */
const section = (title, rows) => (rows.length > 0 ? [element('h3', {}, title), table(rows)] : []);

/** @param {Overview} overview @returns {Child[][]} */
function serviceRows({ terrain, fluid, entities }) {
  const state = (/** @type {GroundService | EntityService | null} */ service) => {
    const trouble = service && 'journal' in service ? service.journal.trouble ?? service.replication.diverged : null;
    return verdict(service !== null && !trouble, trouble ?? (service ? 'running' : 'not running'));
  };
  /** @type {Child[][]} */
  const rows = [['Terrain', state(terrain)], ['Fluid', state(fluid)], ['Entity', state(entities)]];
  if (!terrain) return rows;
  const { tiles, max_tiles: mostTiles, records, max_records: mostRecords } = terrain.ground;
  return [...rows, ['Tiles', `${counted(tiles)} of ${counted(mostTiles)}`], ['Records', `${counted(records)} of ${counted(mostRecords)}`]];
}

/** @param {Overview} overview @returns {Child[][]} */
function peerRows({ terrain, fluid }) {
  const rowsOf = (/** @type {GroundService | null} */ service, /** @type {string} */ what) =>
    (service?.peers ?? []).filter(({ state }) => state !== 'this site').map(({ address, state, reason }) => {
      const words = state === 'in step' ? 'agrees' : reason ? `${state}: ${reason}` : state;
      return [address, verdict(state === 'in step' || state === 'catching up', `${what} ${words}`)];
    });
  const peers = [...rowsOf(terrain, 'ground'), ...rowsOf(fluid, 'water')];
  return terrain ? [['Mode', terrain.mode], ...(peers.length > 0 ? peers : [['Peers', 'none']])] : [];
}

/** @param {EntityService | null} service @returns {Child[][]} */
function disRows(service) {
  if (!service) return [];
  const { dis, heard, sent, entities } = service;
  const counters = Object.entries(heard).filter(([name, count]) => ALWAYS_COUNTED.includes(name) || (count > 0 && name !== 'datagrams'));
  return [
    ['Address', dis.address.split(':')[0]],
    ['Port', dis.address.split(':')[1]],
    ['Exercise', `${dis.exercise}${dis.frozen ? ', frozen' : ''}`],
    ['Entities', counted(entities.present)],
    ['PDUs sent', counted(sent.pdus)],
    ...counters.map(([name, count]) => [name === 'pdus' ? 'PDUs heard' : `· ${name.replaceAll('_', ' ')}`, counted(count)]),
  ];
}

/** @param {Overview} overview @returns {Child[][]} */
function roleRows({ terrain, fluid }) {
  return [...(terrain?.roles ?? []), ...(fluid?.roles ?? [])].map(({ name, held }) => [name, held ? 'held here' : 'held elsewhere']);
}

/** Each process once, however many log-ons it has. @param {Overview} overview @returns {Child[][]} */
function processRows({ terrain, fluid, entities }) {
  const services = [terrain, fluid, entities].flatMap((service) => (service ? [service] : []));
  const clients = services.flatMap((service) => service.clients).sort((a, b) => a.name.localeCompare(b.name));
  const names = new Map([...services.map(({ service: name, pid }) => ({ name, pid })), ...clients].map(({ name, pid }) => [pid, name]));
  const lags = (/** @type {number} */ pid) => clients.some((client) => client.pid === pid && client.behind);
  return [...names].map(([pid, name]) => [name, lags(pid) ? verdict(false, `${pid}, behind`) : `${pid}`]);
}

/** @param {Overview} overview */
function contentOf(overview) {
  return [
    ...section('Services', serviceRows(overview)),
    ...section('Other sites', peerRows(overview)),
    ...section('DIS', disRows(overview.entities)),
    ...section('Roles', roleRows(overview)),
    ...section('Processes', processRows(overview)),
  ];
}

/** @param {import('../shell.js').Shell} shell */
export function installSitePanel(shell) {
  const content = element('div', { id: 'site' });
  const renew = async () => {
    const failure = (/** @type {Error} */ error) => [element('p', {}, verdict(false, error.message))];
    const fresh = element('div', {}, ...(await shell.link.ask('overview').then(contentOf, failure)));
    if (fresh.textContent !== content.textContent) content.replaceChildren(fresh);
  };
  let stop = () => {};
  shell.addPanel({ id: 'site', label: 'Site', key: 'i', content, opened: () => (stop = repeat(renew, PAUSE_MS)), closed: () => stop() });
}
