// Exchanges Entity State, Fire and Detonation PDUs with a running entityServ, through open-dis.
// Arguments: the site, its DIS port, and the dis_writer program.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import dgram from 'node:dgram';
import { on, once } from 'node:events';
import readline from 'node:readline';
import dis from 'open-dis';

const [site, port, writer] = process.argv.slice(2);
const BROADCAST = '127.255.255.255';

const id = ([site, application, entity]) => ({ site, application, entity });
const xyz = ([x, y, z]) => ({ x, y, z });
const type = ([entityKind, domain, country, category, subcategory, spec, extra]) =>
  ({ entityKind, domain, country, category, subcategory, spec, extra });

// What dis_writer writes, as open-dis names it.
const place = [4000000.125, 1000000.25, 4850000.5];
const shot = {
  exerciseID: 1,
  firingEntityID: id([11, 12, 13]),
  targetEntityID: id([21, 22, 23]),
  munitionID: id([31, 32, 33]),
  eventID: { site: 41, application: 42, eventNumber: 43 },
  locationInWorldCoordinates: xyz(place),
  burstDescriptor: { munition: type([2, 9, 225, 2, 14, 2, 1]), warhead: 1000, fuse: 200, quantity: 3, rate: 60 },
};
const pdus = [
  [dis.EntityStatePdu, {
    exerciseID: 1,
    entityID: id([11, 12, 13]),
    forceId: 2,
    entityType: type([1, 1, 222, 3, 4, 5, 6]),
    entityLinearVelocity: xyz([1, 2, 3]),
    entityLocation: xyz(place),
    entityOrientation: { psi: 0.5, theta: -0.25, phi: 3 },
    entityAppearance: 0x400018,
    deadReckoningParameters: { deadReckoningAlgorithm: 4, entityAngularVelocity: xyz([7, 8, 9]) },
    marking: { characterSet: 1, characters: [...Buffer.from('ELEVEN-CHAR')] },
  }],
  [dis.FirePdu, { ...shot, fireMissionIndex: 77, velocity: xyz([10, 20, 30]), rangeToTarget: 1500 }],
  [dis.DetonationPdu, { ...shot, locationInEntityCoordinates: xyz([0.5, 1.5, 2.5]), detonationResult: 1 }],
];

// Calls visit(holder, name, value) for each plain value in `fields`, at the same path in `object`.
function walk(object, fields, visit) {
  for (const [name, value] of Object.entries(fields)) {
    if (typeof value === 'object') walk(object[name], value, visit);
    else visit(object, name, value);
  }
}

const check = (object, fields) =>
  walk(object, fields, (holder, name, value) => assert.equal(holder[name], value, name));

async function hearOurs(socket) {
  const datagrams = on(socket, 'message');
  execFileSync(writer, [site]);
  for (const [Pdu, fields] of pdus) {
    const [bytes] = (await datagrams.next()).value;
    const pdu = new dis.PduFactory().createPdu(Uint8Array.from(bytes).buffer);
    assert.ok(pdu instanceof Pdu);
    check(pdu, { ...fields, pduLength: bytes.length });
  }
}

async function sendTheirs(socket) {
  const sinks = spawn('dtsinks', ['--site', site, '--json', '--frame', 'geocentric', '--rate', '20', '--seconds', '10']);
  await once(sinks.stderr, 'data');
  for (const [Pdu, fields] of pdus) {
    const pdu = new Pdu();
    const out = new dis.OutputStream(new ArrayBuffer(1500));
    walk(pdu, fields, (holder, name, value) => { holder[name] = value; });
    if (pdu.entityID) {
      pdu.entityID.entity = 14;
      pdu.deadReckoningParameters.deadReckoningAlgorithm = 1; // so that it stays to be compared
    }
    pdu.encodeToBinary(out); // with the length left 0, as open-dis leaves it
    socket.send(Buffer.from(out.toByteArray()), port, BROADCAST);
  }
  const heard = {};
  for await (const line of readline.createInterface(sinks.stdout)) {
    const thing = JSON.parse(line);
    heard[thing.kind] = thing;
    if (heard.entity && heard.fire && heard.detonation) sinks.kill();
  }
  const event = { ...xyz(place), id: '41:42:43', shooter: '11:12:13', target: '21:22:23', munition: '31:32:33', type: '2.9.225.2.14.2.1', warhead: 1000, fuse: 200, quantity: 3, rate: 60 };
  check(heard, {
    entity: { ...xyz(place), id: '11:12:14', force: 2, type: '1.1.222.3.4.5.6', marking: 'ELEVEN-CHAR', appearance: 0x400018, velocity: [1, 2, 3], angular_velocity: [7, 8, 9] },
    fire: { ...event, mission: 77, velocity: [10, 20, 30], range: 1500 },
    detonation: { ...event, on_target: [0.5, 1.5, 2.5], result: 1 },
  });
  assert.deepEqual(heard.entity.angles.map((degrees) => Math.fround(degrees * Math.PI / 180)), [0.5, -0.25, 3]);
}

const socket = dgram.createSocket({ type: 'udp4', reuseAddr: true }).bind(port, BROADCAST);
await once(socket, 'listening');
socket.setBroadcast(true);
await hearOurs(socket);
await sendTheirs(socket);
socket.close();
