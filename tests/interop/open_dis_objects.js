// Exchanges object and minefield PDUs with a running site, through open-dis's DIS 7 build.
// Arguments: the site, its DIS port, and the latitude and longitude of its x = y = 0.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import dgram from 'node:dgram';
import { on, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import dis from 'open-dis/dist/dis7.min.js';

const [site, port, lat, lon] = process.argv.slice(2);
const BROADCAST = '127.255.255.255';
const { sin, cos } = Math;

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not ${expected}`);
const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;
const plus = (a, k, b) => ({ x: a.x + k * b.x, y: a.y + k * b.y, z: a.z + k * b.z });

// The site is small enough to be the plane that touches the globe at its origin.
const [north, east] = [lat, lon].map((degrees) => degrees * Math.PI / 180);
const origin = new dis.CoordinateConversion().getXYZfromLatLonAltDegrees({ lat, lon, alt: 0 });
const xAxis = { x: -sin(east), y: cos(east), z: 0 };
const yAxis = { x: -sin(north) * cos(east), y: -sin(north) * sin(east), z: cos(north) };

function checkPlace(world, x, y, tolerance) {
  near(dot(plus(world, -1, origin), xAxis), x, tolerance);
  near(dot(plus(world, -1, origin), yAxis), y, tolerance);
}

const forward = ({ psi, theta }) => ({ x: cos(theta) * cos(psi), y: cos(theta) * sin(psi), z: -sin(theta) });
const right = ({ psi, theta, phi }) => ({
  x: sin(phi) * sin(theta) * cos(psi) - cos(phi) * sin(psi),
  y: sin(phi) * sin(theta) * sin(psi) + cos(phi) * cos(psi),
  z: sin(phi) * cos(theta),
});

// open-dis takes a point's two appearances and their padding for one double.
const appearanceBytes = new DataView(new ArrayBuffer(8));

const checks = new Map([
  [dis.PointObjectStatePdu, (pdu) => {
    assert.deepEqual(Object.values(pdu.objectType), [1, 1, 3, 3]);
    assert.equal(pdu.updateNumber, 1);
    checkPlace(pdu.objectLocation, 20, 30, 0.01);
    appearanceBytes.setFloat64(0, pdu.objectAppearance);
    // A Mk 84's 430 kg: 0.8 x 430^(1/3) = 6.04 m wide, and a quarter of that deep.
    assert.deepEqual([3, 2, 5].map((at) => appearanceBytes.getUint8(at)), [6, 151, 100]);
  }],
  [dis.LinearObjectStatePdu, (pdu) => {
    assert.deepEqual(Object.values(pdu.objectType), [1, 1, 1, 0]);
    assert.equal(pdu.numberOfSegments, 1);
    const [segment] = pdu.linearSegmentParameters;
    checkPlace(segment.segmentLocation, 9.75, 51.75, 0.11);
    checkPlace(plus(segment.segmentLocation, segment.segmentLength, forward(segment.segmentOrientation)), 49.75, 51.75, 0.11);
    near(segment.segmentWidth, 4, 0.01);
    near(segment.segmentDepth, 1.5, 0.01);
  }],
  [dis.MinefieldStatePdu, (pdu) => {
    assert.deepEqual(Object.values(pdu.minefieldID.simulationAddress), [17, 3]);
    assert.deepEqual(pdu.mineType.map(Object.values), [[2, 2, 222, 3, 7, 0, 0]]);
    assert.equal(pdu.appearance, 2);
    const outline = [[59, 79], [91, 79], [91, 81], [59, 81]];
    assert.equal(pdu.perimeterPoints.length, outline.length);
    pdu.perimeterPoints.forEach(({ x, y }, i) => {
      const ahead = plus(pdu.minefieldLocation, x, forward(pdu.minefieldOrientation));
      checkPlace(plus(ahead, y, right(pdu.minefieldOrientation)), ...outline[i], 0.01);
    });
  }],
]);

async function hearOurs(socket) {
  for await (const [bytes] of on(socket, 'message')) {
    for (const [Pdu, check] of checks) {
      const pdu = new Pdu();
      if (pdu.pduType !== bytes[2]) continue;
      const input = new dis.InputStream(Uint8Array.from(bytes).buffer);
      pdu.initFromBinary(input);
      assert.deepEqual([pdu.protocolVersion, pdu.length, input.currentPosition], [7, bytes.length, bytes.length]);
      check(pdu);
      checks.delete(Pdu);
    }
    if (checks.size === 0) return;
  }
}

function send(socket, pdu, number, type) {
  const out = new dis.OutputStream(new ArrayBuffer(1500));
  pdu.exerciseID = 1;
  Object.keys(pdu.objectID).forEach((name, i) => { pdu.objectID[name] = [5, 6, number][i]; });
  Object.keys(pdu.objectType).forEach((name, i) => { pdu.objectType[name] = type[i]; });
  pdu.encodeToBinary(out); // with the length and the update number left 0, as open-dis leaves them
  socket.send(Buffer.from(out.toByteArray()), port, BROADCAST);
}

const placeOf = (x, y) => plus(plus(origin, x, xAxis), y, yAxis);
const elevationAt = (x, y) => Number(execFileSync('dtctl', ['query', site, x, y]));

async function sendTheirs(socket) {
  const ditch = new dis.LinearObjectStatePdu();
  const segment = new dis.LinearSegmentParameter();
  Object.assign(segment, { segmentNumber: 1, segmentLength: 20, segmentWidth: 3, segmentDepth: 1.25 });
  Object.assign(segment.segmentLocation, placeOf(60, 10));
  Object.assign(segment.segmentOrientation, { psi: east + Math.PI / 2, theta: 0 });
  ditch.linearSegmentParameters.push(segment);
  ditch.numberOfSegments = 1;

  const craters = [[70, 30], [85, 30]].map(([x, y]) => {
    const crater = new dis.PointObjectStatePdu();
    Object.assign(crater.objectLocation, placeOf(x, y));
    return crater;
  });
  appearanceBytes.setBigUint64(0, (80n << 8n | 5n) << 32n);
  craters[1].objectAppearance = appearanceBytes.getFloat64(0);

  for (let repeat = 0; repeat < 3; repeat++) {
    send(socket, ditch, 1, [1, 1, 1, 0]);
    send(socket, craters[0], 2, [1, 1, 3, 3]);
  }
  send(socket, craters[1], 3, [1, 1, 3, 0]);
  while (elevationAt(85, 30) === 0) await sleep(50);
  near(elevationAt(85, 30), -0.8, 0.01);
  near(elevationAt(70, 30), -1.5, 0.01); // the table's large crater
  near(elevationAt(79, 11), -1.25, 0.01);
  near(elevationAt(81, 10), 0, 0);
}

const socket = dgram.createSocket({ type: 'udp4', reuseAddr: true }).bind(port, BROADCAST);
await once(socket, 'listening');
socket.setBroadcast(true);
await hearOurs(socket);
await sendTheirs(socket);
socket.close();
