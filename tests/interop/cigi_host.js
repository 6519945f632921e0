// A CIGI host. Usage: node cigi_host.js big|little GENERATOR_PORT OWN_PORT
// Each line of standard input is "hat|hot|both LAT LON ALT" or "los|los+ LAT LON ALT LAT LON ALT".
// It prints each datagram that it sends, and each that answers, as text2pcap reads them.
import dgram from 'node:dgram';
import { on, once } from 'node:events';
import fs from 'node:fs';

const [order, generatorPort, ownPort] = process.argv.slice(2);
const little = order === 'little';

function packet(kind, size, id, flags, numbers = []) {
  const bytes = new Uint8Array(size);
  const view = new DataView(bytes.buffer);
  bytes.set([kind, size, 0, 0, flags]);
  view.setUint16(2, id, little);
  numbers.forEach((number, i) => view.setFloat64(8 + 8 * i, Number(number), little));
  return bytes;
}

function request(line, id) {
  const [word, ...numbers] = line.trim().split(/\s+/);
  return word.startsWith('los')
    ? packet(25, 64, id, word === 'los+' ? 1 : 0, numbers)
    : packet(24, 32, id, ['hat', 'hot', 'both'].indexOf(word), numbers);
}

const show = (bytes) => console.log(`0 ${bytes.toString('hex').replace(/../g, '$& ')}`);

const control = packet(1, 24, 0, 0x31);
control[2] = 3;
control[little ? 7 : 6] = 0x80;

const socket = dgram.createSocket('udp4').bind(Number(ownPort), '127.0.0.1');
const signal = AbortSignal.timeout(30000);
await once(socket, 'message', { signal });
for (const [id, line] of fs.readFileSync(0, 'utf8').trim().split('\n').entries()) {
  const message = Buffer.concat([control, request(line, id)]);
  show(message);
  socket.send(message, Number(generatorPort), '127.0.0.1');
  for await (const [answer] of on(socket, 'message', { signal })) {
    if (answer.length > 24) {
      show(answer);
      break;
    }
  }
}
socket.close();
